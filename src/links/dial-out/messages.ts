/** What the server accepts from an executor. Fields that it does not know are ignored. */

import { z } from 'zod';
import {
  ADDRESS_PREFIX,
  DECLINE_REASONS,
  type ExecutorMessage,
  STANDINGS,
} from '../../../executor/src/dial-out/protocol.ts';
import { nameSpec } from '../../engine/job-spec.ts';
import { hasTooManyValues } from '../../json-size.ts';
import { Problem } from '../../problem.ts';

const MAX_HANDLERS = 10_000;
/** Room for the most jobs that can be declared, each with every setting. */
const MAX_VALUES = 500_000;
const MAX_LABELS = 64;
const MAX_CHUNK_LENGTH = 64 * 1024;

const id = z.int().min(0);
const line = z.int().min(1);
const handler = z.string().min(1).max(255);

const hello = z.object({
  type: z.literal('hello'),
  app: nameSpec,
  address: z
    .string()
    .startsWith(ADDRESS_PREFIX)
    .regex(/^\P{C}{10,255}$/u, 'must be 10 to 255 characters, with no control character'),
  offers: z.object({
    handlers: z.array(handler).max(MAX_HANDLERS),
    scripts: z.array(z.string().max(32)).max(32),
    http: z.boolean(),
  }),
  labels: z
    .record(z.string().max(64), z.string().max(255))
    .refine((labels) => Object.keys(labels).length <= MAX_LABELS, `may number at most ${MAX_LABELS}`)
    .optional(),
  capacity: z.int().min(1).optional(),
  draining: z.boolean().optional(),
});

const log = z.object({
  id,
  chunks: z.array(z.object({ line, text: z.string().max(MAX_CHUNK_LENGTH).endsWith('\n') })),
  gap: z.object({ from: line, through: line }).optional(),
});

const result = z.object({
  id,
  outcome: z.enum(['succeeded', 'failed']),
  message: z.string().optional(),
  final: z.boolean().optional(),
});

const message: z.ZodType<ExecutorMessage> = z.discriminatedUnion('type', [
  hello,
  z.object({ type: z.literal('report'), seq: id, logs: z.array(log), results: z.array(result) }),
  z.object({
    type: z.literal('answer'),
    seq: id,
    declined: z.array(z.object({ id, why: z.enum(DECLINE_REASONS), message: z.string() })).optional(),
    standings: z.array(z.enum(STANDINGS)).optional(),
  }),
  z.object({ type: z.literal('pong'), seq: id, now: z.int(), running: z.array(id).optional() }),
  z.object({
    type: z.literal('declare'),
    jobs: z.array(z.object({ handler, settings: z.record(z.string(), z.unknown()) })).max(MAX_HANDLERS),
  }),
  z.object({ type: z.literal('drain') }),
  z.object({ type: z.literal('bye') }),
]);

/** Throws a `Problem` that names the first fault. */
export function readMessage(frame: string): ExecutorMessage {
  if (hasTooManyValues(frame, MAX_VALUES)) {
    throw new Problem('too-large', 'bad-message', `The message is over the limit of ${MAX_VALUES} JSON values.`);
  }
  let json: unknown;
  try {
    json = JSON.parse(frame);
  } catch {
    throw new Problem('invalid', 'bad-message', 'The message is not JSON.');
  }
  const parsed = message.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new Problem('invalid', 'bad-message', describeFault(parsed.error));
}

export function describeFault({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ').slice(0, 500);
}
