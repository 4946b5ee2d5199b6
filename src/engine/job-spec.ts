import { z } from 'zod';
import { SCRIPT_LANGUAGES } from '../links/link.ts';
import { durationSpec } from '../schedule/duration.ts';
import { scheduleSpec } from '../schedule/schedule-spec.ts';

export const MAX_PARAM_BYTES = 64 * 1024;
export const MAX_SCRIPT_BYTES = 1024 * 1024;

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

/** The name of an app or a job. It stands in URLs and in `app/job` references. */
export const nameSpec = z
  .string()
  .regex(/^[^\p{C}/\\]{1,128}$/u, 'must be 1 to 128 characters, with no slash or control character')
  .refine((name) => name === name.trim() && !/^\.\.?$/.test(name), 'may not be dots, or start or end with a space');

export const paramSpec = textUpTo(MAX_PARAM_BYTES);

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

const ACTIONS = ['handler', 'script', 'http'] as const;

/** A job as users write it. Parsing fills in the defaults. */
export const jobSpec = z
  .strictObject({
    description: z.string().max(2000).default(''),
    owner: z.string().max(255).default(''),
    tags: z.array(z.string().min(1).max(64)).max(32).default([]),
    enabled: z.boolean().default(true).describe('A disabled job has no schedule, and can still be run by hand.'),
    schedule: scheduleSpec.optional(),
    handler: z.string().trim().min(1).max(255).optional(),
    script: z.strictObject({ language: z.enum(SCRIPT_LANGUAGES), source: textUpTo(MAX_SCRIPT_BYTES) }).optional(),
    http: httpSpec.optional(),
    param: paramSpec.default(''),
    route: z.enum(ROUTES).default('round-robin'),
    labels: z.record(z.string().max(64), z.string().max(255)).optional().describe('Only executors with all of these.'),
    shards: z.int().min(1).max(10_000).default(1),
    concurrency: z
      .union([z.int().min(1).max(10_000), z.literal('per-executor')], 'must be 1 to 10000, or "per-executor"')
      .default(1),
    overlap: z.enum(['queue', 'skip', 'replace']).default('queue'),
    queue: z.int().min(0).max(100_000).default(100).describe('How many runs may wait behind another.'),
    misfire: z.enum(['once', 'skip', 'all']).default('once'),
    grace: durationSpec.default('1m'),
    timeout: durationSpec.optional().describe('0 means none.'),
    retry: retrySpec.optional(),
    // biome-ignore lint/suspicious/noThenProperty: a public name, and a list is not callable, so `await` ignores it
    then: z
      .array(z.string().min(1).max(257))
      .max(100)
      .default([])
      .describe('Jobs to start on success: job or app/job.'),
    logs: z.enum(['failures', 'all', 'none']).default('failures').describe('Which logs to copy from executors.'),
  })
  .superRefine((job, context) => {
    const actions = ACTIONS.filter((action) => job[action] !== undefined);
    if (actions.length !== 1) {
      const found = actions.length === 0 ? 'none' : actions.join(' and ');
      context.addIssue({
        code: 'custom',
        message: `a job needs exactly one of ${ACTIONS.join(', ')}; it has ${found}`,
      });
    }
    if (job.route === 'broadcast' && job.shards !== 1) {
      context.addIssue({ code: 'custom', path: ['shards'], message: 'a broadcast makes one shard per executor' });
    }
  });

export type JobSpec = z.output<typeof jobSpec>;
