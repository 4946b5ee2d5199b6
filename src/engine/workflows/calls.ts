/** Steps that name a job. The job may be in another app, so the two sides speak by letter. */
import { submitOnBehalf } from '../admission.ts';
import type { Facts, Letter, StepReport } from '../events.ts';
import { createRun } from '../runs.ts';
import type { App } from '../state/app.ts';
import { cancelRun } from '../stopping.ts';
import { takeStepReport } from './flow.ts';

export function answerCall(app: App, call: Letter & { kind: 'step-called' }, facts: Facts): void {
  const { step, plannedAt, param, chain } = call;
  const answer = (report: StepReport): unknown =>
    app.output.letters.push({ app: step.app, letter: { kind: 'step-reported', step, report } });
  // A letter to an app that is gone comes back to its sender.
  const job = call.app === app.record.name ? app.jobs.get(facts.jobId ?? 0) : undefined;
  if (!job) {
    answer({
      stepRunId: null,
      state: 'failed',
      reason: 'deleted',
      output: null,
      message: `There is no job ${call.app}/${call.job}.`,
    });
    return;
  }
  const run = createRun(app, job, { cause: 'workflow', plannedAt, listedAt: app.now, detail: { step, param, chain } });
  answer({ stepRunId: run.id, state: 'running', reason: null, output: null, message: null });
  submitOnBehalf(app, run);
}

export function answerRecall(app: App, { runId, name }: Letter & { kind: 'step-recalled' }, facts: Facts): void {
  for (const run of app.jobs.get(facts.jobId ?? 0)?.activeRuns() ?? []) {
    if (run.detail?.step?.runId === runId && run.detail.step.name === name) cancelRun(app, run, 'workflow-cancelled');
  }
}

export function hearStep(app: App, { step, report }: Letter & { kind: 'step-reported' }): void {
  const workflow = app.jobs.get(step.jobId)?.findRun(step.runId);
  const record = workflow?.flow?.steps.get(step.name);
  if (workflow && record?.state === 'running' && record.tries === step.try)
    takeStepReport(app, workflow, step.name, report);
}
