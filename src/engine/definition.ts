import type { Action } from '../links/link.ts';
import { durationMs } from '../schedule/duration.ts';
import { actionSpec } from './action-spec.ts';
import type { JobSpec } from './job-spec.ts';
import { ancestorsOf, needsOf, sortSteps } from './workflows/graph.ts';
import type { StepSpec } from './workflows/step-spec.ts';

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
  /** For a workflow, each step after those that it needs. */
  readonly steps: ReadonlyMap<string, StepDefinition> | null;
}

export interface StepDefinition {
  readonly name: string;
  /** Its place in the order in which the steps were written. */
  readonly index: number;
  readonly spec: StepSpec;
  readonly needs: readonly string[];
  readonly ancestors: ReadonlySet<string>;
  /** Infinity unless it waits for a duration. */
  readonly waitMs: number;
  /** The step as a job of its own. The workflow's policies have had their say, so its runs never wait for each other. */
  readonly definition: Definition;
}

function defineSteps(version: number, workflow: JobSpec, savedAt: number): Definition['steps'] {
  const { steps } = workflow;
  const sorted = steps && sortSteps(steps);
  if (!sorted || 'cycle' in sorted) return null;
  const ancestors = ancestorsOf(steps, sorted.order);
  const written = Object.entries(steps).map(([name, spec], index): StepDefinition => {
    const action = Object.fromEntries(actionSpec.keyof().options.map((field) => [field, spec[field]]));
    const asJob = { ...workflow, ...action, steps: undefined, concurrency: Infinity };
    const timed = spec.wait !== undefined && spec.wait !== 'approval' && spec.wait !== 'signal';
    return {
      name,
      index,
      spec,
      needs: needsOf(spec),
      ancestors: ancestors.get(name) ?? new Set(),
      waitMs: timed ? durationMs(spec.wait ?? 0) : Infinity,
      definition: define(version, asJob, savedAt),
    };
  });
  written.sort((a, b) => sorted.order.indexOf(a.name) - sorted.order.indexOf(b.name));
  return new Map(written.map((step) => [step.name, step]));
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
    steps: defineSteps(version, spec, savedAt),
  };
}

/** Splits a reference to a job into its app, if it names one, and its job. */
export function parseJobReference(reference: string): { app: string | null; job: string } {
  const slash = reference.indexOf('/');
  return { app: slash < 0 ? null : reference.slice(0, slash), job: reference.slice(slash + 1) };
}
