import type { JobSpec } from '../../engine/job-spec.ts';
import type { StepRecord } from '../../engine/records.ts';
import { needsOf, sortSteps } from '../../engine/workflows/graph.ts';
import { STEP_KINDS, type StepSpec } from '../../engine/workflows/step-spec.ts';
import { iso } from '../rest/convert.ts';
import { startOf, why } from '../rest/show-run.ts';
import { OUTPUT_WITH_STEP, type Step, type StepProgress } from './schemas.ts';

/** Each after those that it needs. None for a job that is no workflow. */
export function stepsInOrder({ steps = {} }: Pick<JobSpec, 'steps'>): [name: string, spec: StepSpec][] {
  const sorted = sortSteps(steps);
  return ('order' in sorted ? sorted.order : []).map((name) => [name, steps[name] as StepSpec]);
}

export function showProgress(record: StepRecord): StepProgress {
  return {
    state: record.state,
    ...why(record.reason),
    run: record.stepRunId,
    tries: record.tries,
    startedAt: iso(record.startedAt),
    endedAt: iso(record.endedAt),
    inheritedFrom: record.detail.inheritedFrom ?? null,
  };
}

export function showStep(spec: StepSpec, record: StepRecord): Step {
  return {
    name: record.name,
    description: spec.description ?? null,
    kind: STEP_KINDS.find((kind) => spec[kind] !== undefined) ?? 'handler',
    target: `${spec.handler ?? spec.script?.language ?? spec.http?.method ?? spec.job ?? spec.wait}`,
    needs: needsOf(spec),
    each: spec.each ?? null,
    when: spec.when,
    if: spec.if ?? null,
    ...showProgress(record),
    output: startOf(record.output, OUTPUT_WITH_STEP),
    outputCut: (record.output?.length ?? 0) > OUTPUT_WITH_STEP,
    message: record.message,
    by: record.detail.by ?? null,
  };
}
