/** A log row stands for a run, with the id and the result of its last attempt. */
import { failureOf, REASONS } from '../../engine/records.ts';
import { findVersion } from '../../store/queries/job-versions.ts';
import type { Reader } from '../../store/queries/reader.ts';
import { type DescribedRun, describeRuns } from '../../store/queries/runs.ts';
import type { RunRow } from '../../store/tables.ts';
import { rowTime } from './times.ts';

export async function logRows(db: Reader, runs: readonly RunRow[]): Promise<object[]> {
  const versions = new Map<string, Awaited<ReturnType<typeof findVersion>>>();
  const rows = [];
  for (const run of await describeRuns(db, runs)) {
    const key = `${run.jobId}/${run.version}`;
    if (!versions.has(key)) versions.set(key, await findVersion(db, run.jobId, run.version));
    const spec = versions.get(key)?.spec;
    const attempt = run.lastAttempt;
    const shards = run.detail?.shards;
    rows.push({
      id: attempt?.id ?? run.id,
      jobGroup: run.appId,
      jobId: run.jobId,
      executorAddress: attempt?.executor ?? null,
      executorHandler: spec?.handler ?? null,
      executorParam: run.detail?.param ?? spec?.param ?? '',
      executorShardingParam: shards && attempt ? `${attempt.shard}/${shards}` : null,
      executorFailRetryCount: Math.max(0, (spec?.retry?.times ?? 0) + 1 - (attempt?.number ?? 1)),
      triggerTime: rowTime(run.startedAt ?? run.listedAt),
      ...outcomeOf(run),
      alarmStatus: 0,
    });
  }
  return rows;
}

/** The codes are 0 for not yet, 200 for success, 502 for a time-out and 500 for any other failure. */
function outcomeOf({ state, reason, endedAt, lastAttempt }: DescribedRun): object {
  const explanation = reason && REASONS[reason];
  const message = lastAttempt?.message ?? explanation;
  const unhandled = { handleTime: null, handleCode: 0, handleMsg: null };
  if (endedAt === null) return { triggerCode: lastAttempt ? 200 : 0, triggerMsg: explanation, ...unhandled };
  const undelivered = state === 'failed' && reason !== null && failureOf(reason) === 'delivery';
  if (state !== 'succeeded' && (undelivered || !lastAttempt))
    return { triggerCode: 500, triggerMsg: message, ...unhandled };
  const handleCode = state === 'succeeded' ? 200 : reason === 'timeout' ? 502 : 500;
  return { triggerCode: 200, triggerMsg: null, handleTime: rowTime(endedAt), handleCode, handleMsg: message };
}
