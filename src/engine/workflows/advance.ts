/** Moving a workflow's run on: starting the steps whose turn it is, and giving the verdict after the last. */
import { Problem } from '../../problem.ts';
import { parseJobReference, type StepDefinition } from '../definition.ts';
import type { Reason, RunDetail, StepLink, StepRecord } from '../records.ts';
import { createRun, endRun, scopeOf, showRun } from '../runs.ts';
import type { App } from '../state/app.ts';
import type { Run } from '../state/run.ts';
import { cancelRun } from '../stopping.ts';
import { renderTemplate } from '../template.ts';
import { holds } from './conditions.ts';
import { changeStep, endStep, Flow, hasEnded, isUnderWay } from './flow.ts';
import { itemsOf, outputOfStep } from './outputs.ts';

export function advanceWorkflow(app: App, run: Run, steps: ReadonlyMap<string, StepDefinition>): void {
  const held = app.isHeld || (run.isScheduled && app.isPaused(run.job));
  run.flow ??= new Flow();
  const records = run.flow.steps;
  if (!held && run.detail?.startedAt === undefined) {
    run.note({ startedAt: app.now });
    app.saveRun(run);
  }
  if (hasCome(app, run, (run.detail?.startedAt ?? Infinity) + run.definition.timeoutMs)) cancelRun(app, run, 'timeout');

  // The order puts each step after those it needs, so one pass carries a skip all the way down.
  for (const step of steps.values()) {
    const record = records.get(step.name);
    if (hasEnded(record)) continue;
    if (run.detail?.cancel) cancelStep(app, run, step, run.detail.cancel);
    else if (record?.state === 'waiting') watchWait(app, run, step, record);
    else if (!isUnderWay(record) && !held && step.needs.every((need) => hasEnded(records.get(need)))) {
      if (app.env.ids.plentiful) reach(app, run, step);
      else app.stir(run.job);
    }
  }

  const all = [...steps.keys()].map((name) => records.get(name));
  if (all.every(hasEnded)) conclude(app, run, all);
  else if (all.some((step) => step?.state === 'running')) showRun(app, run, 'running', null);
  else
    showRun(
      app,
      run,
      'waiting',
      all.find((step) => step?.state === 'waiting')?.reason ?? (held ? 'paused' : 'capacity'),
    );
}

/** If it has not, the run is looked at again when it does. */
function hasCome(app: App, run: Run, at: number): boolean {
  if (at > app.now) app.revisit(run.job, at);
  return at <= app.now;
}

function conclude(app: App, run: Run, steps: StepRecord[]): void {
  const cancel = run.detail?.cancel;
  const failed = steps.filter(({ state }) => state === 'failed' || state === 'cancelled');
  const [first] = failed.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  if (!first) endRun(app, run, 'succeeded', null);
  else if (cancel) endRun(app, run, cancel === 'timeout' ? 'failed' : 'cancelled', cancel);
  else {
    run.note({ error: `Step ${first.name}: ${first.message ?? first.reason}` });
    endRun(app, run, 'failed', 'step');
  }
}

/** Whether a step that has ended keeps those after it from running. One that its own condition skipped does not. */
export function blocks({ state, reason }: StepRecord): boolean {
  return state === 'failed' || state === 'cancelled' || reason === 'upstream';
}

function whyNot({ spec }: StepDefinition, needs: StepRecord[]): Reason | null {
  if (spec.when === 'always') return null;
  if (spec.when === 'failure') return needs.some(blocks) ? null : 'condition';
  if (needs.some(blocks)) return 'upstream';
  // A join after a branch runs when any side of it ran.
  const ran = needs.length === 0 || needs.some(({ state }) => state === 'succeeded');
  return ran && needs.every(({ name, state }) => name !== spec.each || state === 'succeeded') ? null : 'condition';
}

function reach(app: App, run: Run, step: StepDefinition): void {
  const { name, spec } = step;
  const scope = scopeOf(app, run);
  const skip = whyNot(
    step,
    step.needs.flatMap((need) => run.flow?.steps.get(need) ?? []),
  );
  try {
    if (skip || (spec.if !== undefined && !holds(spec.if, scope.param, scope.step))) {
      endStep(app, run, name, 'skipped', skip ?? 'condition');
      return;
    }
    const tries = (run.flow?.steps.get(name)?.tries ?? 0) + 1;
    const record = changeStep(app, run, name, { state: 'running', startedAt: app.now, tries });
    const param = spec.template === undefined ? undefined : renderTemplate(spec.template, scope);
    const link = { app: app.record.name, jobId: run.jobId, runId: run.id, name, try: tries, rootId: run.rootId };
    if (spec.wait !== undefined) startWait(app, run, step, record);
    else if (spec.job !== undefined) callJob(app, run, spec.job, link, param ?? (spec.param || undefined));
    else startAction(app, run, step, record, { step: link, param });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    endStep(app, run, name, 'failed', 'bad-input', { message: error.message });
  }
}

/** The parameters of the shards of a step that fans out. They are worked out again after a restart, not stored twice. */
export function itemsOfStep(workflow: Run, { spec }: StepDefinition): string[] | null {
  return spec.each === undefined
    ? null
    : itemsOf(spec.each, outputOfStep(spec.each, workflow.flow?.steps.get(spec.each)));
}

function startAction(app: App, workflow: Run, step: StepDefinition, record: StepRecord, detail: RunDetail): void {
  const items = itemsOfStep(workflow, step);
  if (items?.length === 0) {
    endStep(app, workflow, step.name, 'succeeded', null, { output: '[]' });
    return;
  }
  const { earlier } = record.detail;
  const done = new Map(earlier?.outputs);
  const run = createRun(
    app,
    workflow.job.stepJob(step),
    {
      cause: 'step',
      plannedAt: workflow.plannedAt,
      listedAt: app.now,
      detail: {
        ...detail,
        shards: items?.length,
        ...earlier?.run,
        inherited: done.size > 0 ? [...done.keys()] : undefined,
      },
    },
    step.definition,
  );
  adoptStepRun(workflow, run, step, items);
  record.stepRunId = run.id;
  run.job.queue.push(run);
  app.stir(run.job);
}

export function adoptStepRun(workflow: Run, run: Run, step: StepDefinition, items: string[] | null): void {
  run.workflow = workflow;
  run.items = items;
  run.inheritedOutputs = workflow.flow?.steps.get(step.name)?.detail.earlier?.outputs ?? null;
  workflow.flow?.children.set(step.name, run);
}

function callJob(app: App, run: Run, reference: string, step: StepLink, param: string | undefined): void {
  const { app: target, job } = parseJobReference(reference);
  const chain = [...(run.detail?.chain ?? []), run.jobId];
  const letter = {
    kind: 'step-called',
    app: target ?? app.record.name,
    job,
    step,
    plannedAt: run.plannedAt,
    param,
    chain,
  } as const;
  app.output.letters.push({ app: target, letter });
}

function startWait(app: App, run: Run, step: StepDefinition, record: StepRecord): void {
  const { wait } = step.spec;
  record.state = 'waiting';
  record.reason = wait === 'approval' || wait === 'signal' ? wait : 'timer';
  // A signal may come before its step is reached.
  if (record.detail.by !== undefined && wait === 'signal') endStep(app, run, step.name, 'succeeded', null);
  else watchWait(app, run, step, record);
}

function watchWait(app: App, run: Run, { name, waitMs, definition }: StepDefinition, record: StepRecord): void {
  const startedAt = record.startedAt ?? app.now;
  if (hasCome(app, run, startedAt + waitMs)) endStep(app, run, name, 'succeeded', null);
  else if (hasCome(app, run, startedAt + definition.timeoutMs)) endStep(app, run, name, 'failed', 'timeout');
}

function cancelStep(app: App, run: Run, { name, spec }: StepDefinition, reason: Reason): void {
  const record = run.flow?.steps.get(name);
  const child = run.flow?.children.get(name);
  if (child) cancelRun(app, child, 'workflow-cancelled');
  else if (record?.state !== 'running' || spec.job === undefined) endStep(app, run, name, 'cancelled', reason);
  else if (!record.detail.recalled) {
    const { app: target, job } = parseJobReference(spec.job);
    changeStep(app, run, name, { detail: { ...record.detail, recalled: true } });
    app.output.letters.push({ app: target, letter: { kind: 'step-recalled', job, runId: run.id, name } });
  }
}
