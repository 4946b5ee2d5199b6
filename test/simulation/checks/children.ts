import type { SimulatedDatabase } from '../world/database.ts';
import type { World } from '../world/world.ts';
import type { History } from './history.ts';

/** Each success starts each of its job's children once, and nothing else starts a child. */
export function checkChildren(world: World, database: SimulatedDatabase, history: History): void {
  const jobs = database.rows<{ id: number; name: string }>('select id, name from belfry_jobs');
  const names = new Map(jobs.map(({ id, name }) => [id, name]));
  const started = new Map<number | undefined, (string | undefined)[]>();
  for (const { cause, jobId, detail } of history.runs.values()) {
    const parentId = detail?.parent?.runId;
    if (cause === 'parent') started.set(parentId, [...(started.get(parentId) ?? []), names.get(jobId)]);
  }
  for (const run of history.runs.values()) {
    // The workload gives no two jobs the same name, even in different apps.
    const due =
      run.state === 'succeeded' && run.cause !== 'step'
        ? history.specOf(run).then.map((child) => child.split('/').at(-1))
        : [];
    const found = started.get(run.id) ?? [];
    if (found.length > 0) world.note('child started', run.id);
    world.check(`${due.sort()}` === `${found.sort()}`, 'A child starts once per success', { run, due, found });
  }
}
