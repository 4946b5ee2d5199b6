/** The rules of workflows, judged once everything has drained. Those of their steps' runs are the same as any run's. */
import type { RunRecord } from '../../../src/engine/records.ts';
import type { SimulatedDatabase } from '../world/database.ts';
import type { World } from '../world/world.ts';
import type { History } from './history.ts';

interface Step {
  readonly name: string;
  readonly state: string;
  readonly reason: string | null;
  readonly runId: number | null;
  readonly startedAt: number | null;
  readonly endedAt: number | null;
  readonly inherited: number | null;
}

export function checkWorkflows(world: World, database: SimulatedDatabase, history: History): void {
  const tries = new Set<string>();
  for (const run of history.runs.values()) {
    const link = run.detail?.step;
    if (link) {
      const key = `${link.runId} ${link.name} ${link.try}`;
      world.check(!tries.has(key), "A step's try has one run", run);
      tries.add(key);
    }
    if (history.isWorkflow(run) && run.detail?.startedAt !== undefined) checkSteps(world, database, history, run);
  }
}

function checkSteps(world: World, database: SimulatedDatabase, history: History, run: RunRecord): void {
  const steps = database.rows<Step>(
    `select name, state, reason, step_run_id as runId, started_at as startedAt, ended_at as endedAt,
     detail ->> 'inheritedFrom' as inherited from belfry_steps where run_id = ?`,
    run.id,
  );
  const specs = history.specOf(run).steps ?? {};
  const story = { run, steps };
  world.note(`workflow ${run.state}`, run.id);
  const allEnded = steps.length === Object.keys(specs).length && steps.every(({ endedAt }) => endedAt !== null);
  world.check(allEnded, 'A workflow ends after all its steps', story);
  const allWell = steps.every(({ state }) => state === 'succeeded' || state === 'skipped');
  world.check(allWell === (run.state === 'succeeded'), 'A workflow succeeds when no step has failed', story);

  for (const step of steps) {
    if (step.inherited !== null || step.reason === 'marked-done' || step.runId === null) continue;
    const succeeded = history.runs.get(step.runId)?.state === 'succeeded';
    world.check(succeeded === (step.state === 'succeeded'), 'A step shows the state of its run', story);
    const needs = steps.filter(({ name }) => specs[step.name]?.needs.includes(name));
    const startedAt = (step.startedAt ?? 0) + world.clockSpreadMs;
    const mayStart = ({ state, endedAt }: Step): boolean =>
      (endedAt ?? Infinity) <= startedAt && (specs[step.name]?.when !== 'success' || state !== 'failed');
    world.check(needs.every(mayStart), 'A step starts only after those that it needs', story);
  }
}
