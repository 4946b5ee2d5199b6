import { parseJobReference } from '../../engine/definition.ts';
import { findAppId } from '../../store/queries/apps.ts';
import { findJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { Reader } from '../../store/queries/reader.ts';
import { recentRuns } from '../../store/queries/recent-runs.ts';
import { GLUE_TYPES } from '../wire/requests.ts';
import { settingsOf } from './job-form.ts';
import { rowTime } from './times.ts';

/** The jobs that a job starts on success, by id, each with the name under which the job lists it. */
export async function childrenOf(db: Reader, job: StoredJob): Promise<Map<number, string>> {
  const children = new Map<number, string>();
  for (const reference of job.spec.then) {
    const { app, job: name } = parseJobReference(reference);
    const appId = app === null ? job.appId : await findAppId(db, app);
    const [child] = appId === undefined ? [] : await findJobs(db, [appId], name);
    if (child) children.set(child.id, reference);
  }
  return children;
}

export async function jobRows(db: Reader, jobs: readonly StoredJob[]): Promise<object[]> {
  const recent = await recentRuns(db, jobs, 1);
  const rows = [];
  for (const job of jobs) {
    const { script, schedule, enabled } = job.spec;
    rows.push({
      id: job.id,
      jobGroup: job.appId,
      ...settingsOf(job.spec),
      name: job.spec.description,
      jobCron: schedule?.cron ?? null,
      childJobId: [...(await childrenOf(db, job)).keys()].join(','),
      glueType: script ? GLUE_TYPES[script.language] : 'BEAN',
      glueSource: script?.source ?? '',
      glueRemark: '',
      glueUpdatetime: rowTime(job.updatedAt),
      addTime: rowTime(job.createdAt),
      updateTime: rowTime(job.updatedAt),
      triggerStatus: enabled ? 1 : 0,
      triggerLastTime: recent.get(job.id)?.[0]?.planned_at ?? 0,
      triggerNextTime: job.nextAt ?? 0,
    });
  }
  return rows;
}
