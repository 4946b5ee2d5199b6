/** The fields that a job and a workflow's step have in common: what to run, where, and how often to try. */
import { z } from 'zod';
import { SCRIPT_LANGUAGES } from '../links/link.ts';
import { durationSpec } from '../schedule/duration.ts';

export const MAX_PARAM_BYTES = 64 * 1024;
export const MAX_SCRIPT_BYTES = 1024 * 1024;
const MAX_SHARDS = 10_000;

export const ROUTES = [
  'round-robin',
  'first',
  'last',
  'random',
  'hash',
  'hash-param',
  'lfu',
  'lru',
  'failover',
  'busyover',
  'broadcast',
] as const;
export type Route = (typeof ROUTES)[number];

function textUpTo(bytes: number): z.ZodString {
  return z
    .string()
    .refine((text) => Buffer.byteLength(text) <= bytes, {
      error: `is over the limit of ${bytes} bytes`,
      params: { tooLarge: true },
    })
    .refine((text) => !/\p{Surrogate}/u.test(text), 'holds half of a surrogate pair, which UTF-8 cannot carry');
}

export const paramSpec = textUpTo(MAX_PARAM_BYTES);

/** A job in the same app, or `app/job`. */
export const jobReferenceSpec = z.string().min(1).max(257);

const retrySpec = z.strictObject({
  times: z.int().min(0).max(1000).describe('How many more attempts follow a failed one.'),
  delay: durationSpec.default('10s').describe('The wait before the first retry.'),
  backoff: z.number().min(1).max(100).default(1).describe('Each further wait is this many times the last.'),
  maxDelay: durationSpec.default('1h').describe('Back-off stops growing here.'),
  jitter: z.number().min(0).max(1).default(0.1).describe('Each wait grows by a random share of up to this.'),
  lost: z.boolean().default(false).describe('Also retry an attempt whose outcome is unknown. It may then run twice.'),
});

const httpSpec = z.strictObject({
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
  url: z.url({ protocol: /^https?$/ }).max(8192),
  headers: z.record(z.string().max(256), z.string().max(8192)).optional(),
  body: paramSpec.optional(),
  expect: z.array(z.int().min(100).max(599)).min(1).max(100).optional().describe('Successful statuses. Any 2xx.'),
});

export const actionSpec = z.strictObject({
  handler: z.string().trim().min(1).max(255).optional(),
  script: z.strictObject({ language: z.enum(SCRIPT_LANGUAGES), source: textUpTo(MAX_SCRIPT_BYTES) }).optional(),
  http: httpSpec.optional(),
  param: paramSpec.default('').describe('Passed on unchanged.'),
  template: paramSpec.optional().describe('Makes the parameter, as in date={{planned-1d:yyyy-MM-dd}}.'),
  route: z.enum(ROUTES).default('round-robin'),
  labels: z.record(z.string().max(64), z.string().max(255)).optional().describe('Only executors with all of these.'),
  shards: z.int().min(1).max(MAX_SHARDS).default(1),
  items: z.array(paramSpec).min(1).max(MAX_SHARDS).optional().describe('One shard for each, with it as the parameter.'),
  parallel: z.int().min(1).optional().describe('The most shards of one run under way at once.'),
  timeout: durationSpec.optional().describe('0 means none.'),
  retry: retrySpec.optional(),
  logs: z.enum(['failures', 'all', 'none']).default('failures').describe('Which logs to copy from executors.'),
});
export type ActionSpec = z.output<typeof actionSpec>;

export type Complain = (path: (string | number)[], message: string) => void;

export function requireOneOf<Spec extends object>(
  spec: Spec,
  fields: readonly (keyof Spec & string)[],
  complain: Complain,
): void {
  const given = fields.filter((field) => spec[field] !== undefined);
  if (given.length !== 1)
    complain([], `needs exactly one of ${fields.join(', ')}; it has ${given.join(' and ') || 'none'}`);
}

/** The fields that were set to something other than their default. */
export function fieldsSet(spec: ActionSpec, fields: readonly (keyof ActionSpec)[]): (keyof ActionSpec)[] {
  return fields.filter(
    (field) => spec[field] !== undefined && spec[field] !== actionSpec.shape[field].safeParse(undefined).data,
  );
}

export function checkSharding(spec: ActionSpec & { each?: string | undefined }, complain: Complain): void {
  const ways = [
    spec.route === 'broadcast' && 'route',
    spec.shards !== 1 && 'shards',
    spec.items && 'items',
    spec.each && 'each',
  ];
  const [one, another] = ways.filter((way) => typeof way === 'string');
  if (another)
    complain([another], `cannot go with ${one === 'route' ? 'a broadcast' : one}: each sets the number of shards`);
  if ((spec.items || spec.each) && (spec.param !== '' || spec.template !== undefined)) {
    complain([spec.items ? 'items' : 'each'], 'gives each shard its parameter, so param and template would be ignored');
  }
}
