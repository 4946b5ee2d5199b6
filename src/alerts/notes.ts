/** Turns the engine's notes of failures, misses and recoveries into incidents. */
import type { TroubleNote } from '../engine/records.ts';
import { readEvidence } from '../store/alerts/evidence.ts';
import { latestIncidents, subjectOfJob } from '../store/alerts/incidents.ts';
import type { Changes } from '../store/alerts/ledger.ts';
import { type AlertedJob, readAlertedJobs } from '../store/alerts/policies.ts';
import type { Database } from '../store/database.ts';
import { isOpen, raise, recover, resolve, type Subject } from './lifecycle.ts';

const ROWS_AT_ONCE = 1000;
/** Keeps a pass to some thousand notes, since it shares a thread with the loop that fires jobs. */
const CHARACTERS_AT_ONCE = 200_000;

export function subjectOf({ id, appId, name }: AlertedJob): Subject {
  return { subject: subjectOfJob(id), appId, jobId: id, name };
}

/** The oldest rows of notes. They are deleted by id once read, since ids commit out of order. */
export async function waitingNotes({ lookup }: Database): Promise<number[]> {
  const rows = await lookup
    .selectFrom('belfry_trouble_notes')
    .select(({ fn }) => ['id', fn<number>('length', ['notes']).as('size')])
    .orderBy('id')
    .limit(ROWS_AT_ONCE)
    .execute();
  const ids: number[] = [];
  let size = 0;
  for (const row of rows) {
    if (size < CHARACTERS_AT_ONCE) ids.push(row.id);
    size += row.size;
  }
  return ids;
}

export async function readNotes(database: Database, ids: number[], changes: Changes, now: number): Promise<void> {
  const { lookup: db, write } = database;
  const rows = await db.selectFrom('belfry_trouble_notes').selectAll().where('id', 'in', ids).orderBy('id').execute();
  const notes = rows.flatMap((row): TroubleNote[] => JSON.parse(row.notes));
  changes.statement(write.deleteFrom('belfry_trouble_notes').where('id', 'in', ids));

  const jobIds = [...new Set(notes.map(({ jobId }) => jobId))];
  const jobs = await readAlertedJobs(db, jobIds);
  const latest = await latestIncidents(db, jobIds.map(subjectOfJob));
  const evidence = await readEvidence(db, [...new Set(notes.flatMap(({ runId }) => runId ?? []))]);
  for (const { kind, jobId, runId, failures, at } of notes) {
    const job = jobs.get(jobId);
    let incident = latest.get(subjectOfJob(jobId));
    if (kind === 'failed' || kind === 'missed') {
      if (!job || job.alerts.enabled === false) continue;
      if (kind === 'failed' && failures < (job.alerts.failures ?? 1) && !isOpen(incident)) continue;
      incident = raise(
        incident,
        { ...subjectOf(job), kind, evidence: evidence.get(runId ?? 0) ?? { at } },
        changes,
        now,
      );
      latest.set(incident.subject, incident);
    } else if (!isOpen(incident)) continue;
    else if (kind === 'succeeded') recover(incident, now);
    else resolve(incident, 'ended', now);
    incident.failures = failures;
    changes.incidents.add(incident);
  }
}
