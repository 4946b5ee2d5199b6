/** The state of a workflow's run, and how the runs of its steps report to it. */
import type { StepReport } from '../events.ts';
import type { Reason, StepLink, StepRecord, StepState } from '../records.ts';
import type { App } from '../state/app.ts';
import type { Run } from '../state/run.ts';
import { gatherOutputs, MAX_PASSED_CHARACTERS } from './outputs.ts';

const MAX_MESSAGE = 2000;
/** The work is done, so this must not fail the step and have it repeated. Only a step that reads the output fails. */
const TOO_LARGE = { output: null, reason: 'output-too-large' } as const;

export class Flow {
  /** A step with no record has not been reached. */
  readonly steps = new Map<string, StepRecord>();
  /** The active runs of steps that have an action of their own. */
  readonly children = new Map<string, Run>();
}

export function isUnderWay(step: StepRecord | undefined): boolean {
  return step?.state === 'waiting' || step?.state === 'running';
}

export function hasEnded(step: StepRecord | undefined): step is StepRecord & { endedAt: number } {
  return step !== undefined && step.endedAt !== null;
}

export function blankStep(runId: number, name: string): StepRecord {
  const nothing = { reason: null, stepRunId: null, startedAt: null, endedAt: null, output: null, message: null };
  return { runId, name, state: 'pending', tries: 0, ...nothing, detail: {} };
}

export function changeStep(app: App, workflow: Run, name: string, change: Partial<StepRecord>): StepRecord {
  const step = Object.assign(workflow.flow?.steps.get(name) ?? blankStep(workflow.id, name), change);
  workflow.flow?.steps.set(name, step);
  app.output.steps.add(step);
  return step;
}

export function endStep(
  app: App,
  workflow: Run,
  name: string,
  state: StepState,
  reason: Reason | null,
  more: Partial<StepRecord> = {},
): void {
  changeStep(app, workflow, name, { state, reason, endedAt: app.now, ...more });
  workflow.flow?.children.delete(name);
  app.stir(workflow.job);
}

/** What each shard returned, whether now or in the run that this one continues. Null for one that has not succeeded. */
function shardOutputs(run: Run): (string | null)[] {
  const outputs: (string | null)[] = Array.from({ length: run.detail?.shards ?? 1 }, () => null);
  for (const [index, output] of run.inheritedOutputs ?? []) outputs[index] = output;
  for (const { index, attempt } of run.shards ?? [])
    if (attempt?.state === 'succeeded') outputs[index] = attempt.message;
  return outputs;
}

/** A workflow's output is that of its last step, so that a nested one can stand in for any job. */
function outputOf(run: Run): Pick<StepReport, 'output' | 'reason'> {
  if (run.flow) {
    const last = run.flow.steps.get([...(run.definition.steps?.keys() ?? [])].at(-1) ?? '');
    return last?.reason === TOO_LARGE.reason ? TOO_LARGE : { output: last?.output ?? null, reason: null };
  }
  const outputs = shardOutputs(run);
  if (outputs.reduce((sum, output) => sum + (output?.length ?? 0), 0) > MAX_PASSED_CHARACTERS) return TOO_LARGE;
  const output = run.detail?.shards === undefined ? (outputs[0] ?? null) : gatherOutputs(outputs);
  return (output?.length ?? 0) > MAX_PASSED_CHARACTERS ? TOO_LARGE : { output, reason: null };
}

function reportOf(run: Run): StepReport {
  const { id: stepRunId, state, reason } = run;
  if (state === 'succeeded') {
    return { stepRunId, state, ...outputOf(run), message: null };
  }
  const failed = run.shards?.find(({ attempt }) => attempt?.endedAt && attempt.state !== 'succeeded');
  const message = (failed?.attempt?.message ?? run.detail?.error)?.slice(0, MAX_MESSAGE) ?? null;
  // A run that its job's policies skipped has not done the step's work.
  return { stepRunId, state: state === 'cancelled' ? state : 'failed', reason, output: null, message };
}

export function takeStepReport(app: App, workflow: Run, name: string, { state, reason, ...more }: StepReport): void {
  if (state === 'running') changeStep(app, workflow, name, { stepRunId: more.stepRunId });
  else endStep(app, workflow, name, state, reason, more);
}

/** Tells a workflow that the run of one of its steps has ended. For a step's own run, that is in the same commit. */
export function reportToWorkflow(app: App, run: Run, step: StepLink): void {
  if (run.workflow) takeStepReport(app, run.workflow, step.name, reportOf(run));
  else app.output.letters.push({ app: step.app, letter: { kind: 'step-reported', step, report: reportOf(run) } });
}
