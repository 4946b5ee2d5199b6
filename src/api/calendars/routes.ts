import type { FastifyRequest } from 'fastify';
import { BUILT_IN, NO_ADDITIONS } from '../../calendars/built-in.ts';
import { outlookOf } from '../../calendars/coverage.ts';
import { CalendarShelf } from '../../calendars/shelf.ts';
import { Problem } from '../../problem.ts';
import { type CalendarSpec, calendarFields, calendarSpec } from '../../schedule/calendar/calendar-spec.ts';
import { type CalendarUser, changeCalendar, jobsOnCalendars } from '../../store/calendars.ts';
import { readApps } from '../../store/queries/apps.ts';
import { actorOf, notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf } from '../http/paging.ts';
import { problemOfIssues } from '../http/problems.ts';
import { iso } from '../rest/convert.ts';
import { expectedVersion } from '../rest/job-routes.ts';
import { visibleScope } from '../rest/permissions.ts';
import { noContent } from '../rest/schemas/common.ts';
import { saveJobHeaders } from '../rest/schemas/jobs.ts';
import type { Services } from '../rest/services.ts';
import {
  type CalendarAnswer,
  calendarAnswer,
  calendarBody,
  calendarParams,
  calendarSummary,
  importAnswer,
  importBody,
} from './schemas.ts';

const CALENDAR_PATH = '/api/v1/calendars/:calendar';
const MAX_CALENDARS = 200;
const JOBS_SHOWN = 100;

export function calendarRoutes(server: HttpServer, { scheduler, database }: Services): void {
  const db = database.read;
  const common = { tags: ['Calendars'], params: calendarParams };

  function show(shelf: CalendarShelf, name: string, users: CalendarUser[]): CalendarAnswer {
    const calendar = shelf.get(name);
    if (!calendar) throw notFound('calendar');
    const row = shelf.rowOf(name);
    const jobs = users.filter((user) => user.calendar === name).map(({ app, job }) => ({ app, job }));
    return {
      name,
      builtIn: name === BUILT_IN,
      version: row?.version ?? 0,
      changedAt: iso(row?.changed_at),
      changedBy: row?.changed_by ?? null,
      ...outlookOf(calendar, Date.now(), scheduler.zone),
      jobCount: jobs.length,
      jobs: jobs.slice(0, JOBS_SHOWN),
      ...calendar.spec,
    };
  }

  async function answer(request: FastifyRequest, name: string): Promise<CalendarAnswer> {
    return show(await CalendarShelf.read(db), name, await jobsOnCalendars(db, visibleScope(request), name));
  }

  /** Answers once the owners have replanned. One that cannot be reached has the letter that was stored with the change. */
  async function change(
    request: FastifyRequest,
    shelf: CalendarShelf,
    name: string,
    after: CalendarSpec | null,
  ): Promise<void> {
    if (!shelf.get(name) && shelf.names.length >= MAX_CALENDARS) {
      throw new Problem('invalid', 'too-many-calendars', `There may be at most ${MAX_CALENDARS} calendars.`);
    }
    const before = shelf.rowOf(name);
    if (JSON.stringify(after) === (before?.spec ?? 'null')) return;
    const by = actorOf(request);
    await changeCalendar(database, { name, before, after, by, now: Date.now() });
    const apps = await readApps(db, null);
    await Promise.allSettled(
      apps.map(({ id }) => scheduler.command(id, { kind: 'follow-calendar', calendar: name }, by)),
    );
  }

  server.get(
    '/api/v1/calendars',
    {
      config: { right: 'signed-in' },
      schema: { tags: common.tags, summary: 'List the calendars', response: { 200: listOf(calendarSummary) } },
    },
    async (request) => {
      const [shelf, users] = await Promise.all([CalendarShelf.read(db), jobsOnCalendars(db, visibleScope(request))]);
      return { items: shelf.names.map((name) => show(shelf, name, users)), next: null };
    },
  );

  server.get(
    CALENDAR_PATH,
    {
      config: { right: 'signed-in' },
      schema: { ...common, summary: 'Get a calendar', response: { 200: calendarAnswer } },
    },
    (request) => answer(request, request.params.calendar),
  );

  server.put(
    CALENDAR_PATH,
    {
      config: { right: 'admin' },
      schema: {
        ...common,
        summary: 'Create or replace a calendar',
        description: 'The jobs that use it are planned anew.',
        headers: saveJobHeaders,
        body: calendarBody,
        response: { 200: calendarAnswer },
      },
    },
    async (request) => {
      const { calendar: name } = request.params;
      const shelf = await CalendarShelf.read(db);
      const version = shelf.rowOf(name)?.version ?? 0;
      if ((expectedVersion(request.headers) ?? version) !== version) {
        throw new Problem('conflict', 'version-conflict', `Calendar ${name} exists, and is at version ${version}.`);
      }
      await change(request, shelf, name, calendarFields.strip().parse(request.body));
      return answer(request, name);
    },
  );

  server.post(
    `${CALENDAR_PATH}/import`,
    {
      config: { right: 'admin' },
      schema: {
        ...common,
        summary: 'Import days from a CSV or iCalendar file',
        description: 'The file replaces what was saved for its years. A calendar that does not exist is created.',
        body: importBody,
        response: { 200: importAnswer },
      },
    },
    async (request) => {
      const { params, body } = request;
      const { readCalendarFile, withImported } = await import('../../calendars/import.ts');
      const imported = readCalendarFile(Buffer.from(body.file, 'base64'), body);
      const shelf = await CalendarShelf.read(db);
      const row = shelf.rowOf(params.calendar);
      const merged = calendarSpec.safeParse(withImported(row ? JSON.parse(row.spec) : NO_ADDITIONS, imported));
      if (!merged.success) throw problemOfIssues(merged.error.issues);
      if (!body.dryRun) await change(request, shelf, params.calendar, merged.data);
      return imported;
    },
  );

  server.delete(
    CALENDAR_PATH,
    {
      config: { right: 'admin' },
      schema: {
        ...common,
        summary: 'Delete a calendar that no job uses',
        description: 'A built-in calendar goes back to its official dates.',
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      const { calendar: name } = request.params;
      const [shelf, [user]] = await Promise.all([CalendarShelf.read(db), jobsOnCalendars(db, null, name)]);
      if (!shelf.get(name)) throw notFound('calendar');
      if (user) throw new Problem('conflict', 'calendar-in-use', `Jobs still use it, such as ${user.app}/${user.job}.`);
      await change(request, shelf, name, null);
      return reply.code(204).send(null);
    },
  );
}
