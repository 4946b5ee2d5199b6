/** Calendars belong to no app, so they are written outside the group commit, with a letter to every app's owner. */

import { sql } from 'kysely';
import type { Actor } from '../engine/commands.ts';
import type { Letter } from '../engine/events.ts';
import { Problem } from '../problem.ts';
import type { CalendarSpec } from '../schedule/calendar/calendar-spec.ts';
import { auditRow } from './audit-rows.ts';
import { type Database, StoreError, statement, type Write } from './database.ts';
import { type AppScope, among, type Reader } from './queries/reader.ts';
import type { CalendarRow } from './tables.ts';

export function readCalendars(db: Reader): Promise<CalendarRow[]> {
  return db.selectFrom('belfry_calendars').selectAll().execute();
}

export interface CalendarUser {
  id: number;
  appId: number;
  app: string;
  job: string;
  calendar: string;
  /** Whether it is enabled, and so would fire. */
  enabled: boolean;
}

/** The jobs that are not deleted and name this calendar, or any. */
export async function jobsOnCalendars(db: Reader, scope: AppScope, name?: string): Promise<CalendarUser[]> {
  const rows = await db
    .selectFrom('belfry_jobs as job')
    .innerJoin('belfry_apps as app', 'app.id', 'job.app_id')
    .select(['job.id', 'job.app_id as appId', 'app.name as app', 'job.name as job', 'job.calendar', 'job.enabled'])
    .where('job.calendar', name === undefined ? '>' : '=', name ?? '')
    // The sum keeps every planner on the index of calendars, and off the app's other jobs.
    .$if(scope !== null, (query) => query.where(among(sql`job.app_id + 0`, scope ?? [])))
    .where('job.archived_at', 'is', null)
    .execute();
  return rows
    .map((row) => ({ ...row, calendar: row.calendar ?? '', enabled: row.enabled === 1 }))
    .sort((a, b) => a.id - b.id);
}

export interface CalendarChange {
  name: string;
  /** The row that the change was worked out from. If it has changed since, nothing is written. */
  before: CalendarRow | undefined;
  /** Null deletes it. */
  after: CalendarSpec | null;
  by: Actor;
  now: number;
}

/** The letters are in the same transaction, so that cursors are replanned even if this node dies at once. */
export async function changeCalendar(
  database: Database,
  { name, before, after, by, now }: CalendarChange,
): Promise<void> {
  const { write } = database;
  const writes: Write[] = [];
  if (before) {
    const row = write.deleteFrom('belfry_calendars').where('name', '=', name).where('version', '=', before.version);
    writes.push(statement(row, 1));
  }
  if (after) {
    // Readers tell one save from another by its time.
    const changed_at = Math.max(now, (before?.changed_at ?? 0) + 1);
    const row = {
      name,
      version: (before?.version ?? 0) + 1,
      spec: JSON.stringify(after),
      changed_at,
      changed_by: by.name,
    };
    writes.push(statement(write.insertInto('belfry_calendars').values(row)));
  }
  const letter: Letter = { kind: 'command', command: { kind: 'follow-calendar', calendar: name }, by };
  const toEveryApp = write
    .selectFrom('belfry_apps')
    .select(['id', sql<string>`${JSON.stringify({ letter })}`.as('body')]);
  const action = after ? (before ? 'calendar.edit' : 'calendar.create') : 'calendar.delete';
  const entry = { at: now, by, action, target: name, before: before && JSON.parse(before.spec), after };
  writes.push(
    statement(write.insertInto('belfry_mailbox').columns(['app_id', 'body']).expression(toEveryApp)),
    statement(write.insertInto('belfry_audit').values(auditRow(null, entry))),
  );
  try {
    await database.commit(writes);
  } catch (error) {
    if (!(error instanceof StoreError) || (error.failure !== 'unexpected' && error.failure !== 'duplicate'))
      throw error;
    throw new Problem('conflict', 'version-conflict', `Calendar ${name} was changed meanwhile. Read it again.`);
  }
}
