/** What users write, and what their code is given. */
import type { StandardSchema } from './parameter.ts';

/** Arguments are formatted as by `console.log`. */
export interface Logger {
  info(message: unknown, ...more: unknown[]): void;
  warn(message: unknown, ...more: unknown[]): void;
  error(message: unknown, ...more: unknown[]): void;
}

/** One attempt at one shard of a run. Safe to destructure. */
export interface Run<Param = string> {
  readonly param: Param;
  readonly job: string;
  readonly runId: number;
  readonly attemptId: number;
  /** When the run was meant to start, by the server's clock. The same for every attempt. */
  readonly plannedAt: Date;
  /** Which try this is, from 1. */
  readonly attempt: number;
  /** From 0 to `shards - 1`. */
  readonly shard: number;
  readonly shards: number;
  /** The same for every attempt at this shard of this run, and for nothing else. */
  readonly idempotencyKey: string;
  /** The attempt's W3C trace context, when the server traces runs. */
  readonly traceparent: string | undefined;
  /** Aborts on a cancel, a time-out, or a shutdown that has used up its grace period. */
  readonly signal: AbortSignal;
  /** Writes to the run's log. */
  readonly log: Logger;
  /** Notes in the run's log how far it has come, once per whole percent. */
  readonly progress: (done: number, total: number) => void;
}

/** What it returns or resolves to is the run's output: a string as it is, anything else as JSON. To fail, throw. */
export type Handler<Param = string> = (run: Run<Param>) => unknown;

/** One of `cron`, `every`, `delay` and `at`, as in a job file. */
export interface Schedule {
  cron?: string;
  every?: string;
  from?: string;
  delay?: string;
  at?: string;
  zone?: string;
  start?: string;
  end?: string;
  jitter?: string;
  calendar?: string;
  dayOff?: 'skip' | 'next' | 'previous';
  workday?: number;
  unknownYear?: 'miss' | 'weekdays' | 'run';
}

/** The settings of a job that is declared in code, as in a job file. The server checks them. */
export interface JobSettings {
  description?: string;
  owner?: string;
  tags?: string[];
  enabled?: boolean;
  param?: string;
  template?: string;
  route?: string;
  labels?: Record<string, string>;
  shards?: number;
  concurrency?: number | 'per-executor';
  overlap?: 'queue' | 'skip' | 'replace';
  queue?: number;
  misfire?: 'once' | 'skip' | 'all';
  grace?: string;
  timeout?: string;
  retry?: { times: number; delay?: string; backoff?: number; maxDelay?: string; jitter?: number; lost?: boolean };
}

export interface HandlerOptions<Param = string> {
  /** Checks and converts the parameter. A run whose parameter it refuses fails and is not retried. */
  param?: StandardSchema<Param>;
  /** Creates a job named after the handler, with this schedule. */
  schedule?: Schedule;
  /** The other settings of that job. Alone, it creates a job that has no schedule. */
  job?: JobSettings;
  /** Called once, before any run. If it throws, the executor does not start. */
  init?(): unknown;
  /** Called once, when the executor has stopped. */
  destroy?(): unknown;
}

export interface HandlerDefinition<Param = string> extends HandlerOptions<Param> {
  run: Handler<Param>;
}

/** A registered symbol, so that the ESM and CommonJS builds know each other's errors. */
const FINAL = Symbol.for('belfry.final');

/**
 * Fails the run without a retry.
 *
 * @example throw new FinalError('The account is closed');
 */
export class FinalError extends Error {
  override name = 'FinalError';
}
Object.defineProperty(FinalError.prototype, FINAL, { value: true });

export function isFinal(error: unknown): boolean {
  return typeof error === 'object' && error !== null && FINAL in error;
}

export function messageOf(error: unknown): string {
  // A failure to connect to a name with several addresses has a code and no message.
  return error instanceof Error ? error.message || (error as NodeJS.ErrnoException).code || error.name : String(error);
}
