import type { SimulatedDatabase } from '../world/database.ts';
import type { World } from '../world/world.ts';
import { type History, isScheduled } from './history.ts';

/** Resuming does not catch up: an instant that fell within a pause, of its job or its app, was skipped. */
export function checkPauses(world: World, database: SimulatedDatabase, history: History): void {
  const pauses = database.rows<{ jobId: number; since: number; until: number }>(
    `select job.id as jobId, pause.at as since, (
       select at from belfry_audit where id > pause.id and app_id = pause.app_id and target = pause.target
       and action = replace(pause.action, 'pause', 'resume') order by id limit 1
     ) as until
     from belfry_audit as pause join belfry_jobs as job on job.app_id = pause.app_id
     where pause.action = 'app.pause' or (pause.action = 'job.pause' and pause.target = job.name)`,
  );
  const slack = world.clockSpreadMs;
  for (const run of history.runs.values()) {
    if (!isScheduled(run) || run.state === 'skipped') continue;
    const pause = pauses.find(
      ({ jobId, since, until }) => jobId === run.jobId && run.listedAt > since + slack && run.listedAt < until - slack,
    );
    world.check(!pause, 'Resuming does not catch up', { pause, run });
  }
}
