import type { Action } from '../links/link.ts';
import { durationMs } from '../schedule/duration.ts';
import type { JobSpec } from './job-spec.ts';

/** No timer is punctual to the millisecond, so a shorter grace would make every instant a misfire. */
const LEAST_GRACE_MS = 1000;

/** One version of a job, ready to run. A run keeps the definition that it was created under. */
export interface Definition {
  readonly version: number;
  readonly spec: JobSpec;
  readonly action: Action;
  readonly graceMs: number;
  /** Infinity for none. */
  readonly timeoutMs: number;
}

function actionOf(spec: JobSpec, revision: number): Action {
  if (spec.script) return { kind: 'script', ...spec.script, revision };
  if (spec.http) return { kind: 'http', ...spec.http };
  return { kind: 'handler', handler: spec.handler ?? '' };
}

export function define(version: number, spec: JobSpec, savedAt: number): Definition {
  return {
    version,
    spec,
    action: actionOf(spec, savedAt),
    graceMs: Math.max(LEAST_GRACE_MS, durationMs(spec.grace)),
    timeoutMs: (spec.timeout && durationMs(spec.timeout)) || Infinity,
  };
}

/** Splits an entry of `then` into its app, if it names one, and its job. */
export function parseJobReference(reference: string): { app: string | null; job: string } {
  const slash = reference.indexOf('/');
  return { app: slash < 0 ? null : reference.slice(0, slash), job: reference.slice(slash + 1) };
}
