import type { z } from 'zod';
import { CalendarShelf } from '../../calendars/shelf.ts';
import type { Actor, Command } from '../../engine/commands.ts';
import { checkSave } from '../../engine/job-commands.ts';
import { type JobSpec, jobSpec, scriptsIn } from '../../engine/job-spec.ts';
import { Problem } from '../../problem.ts';
import { findJobs, readJobs, searchJobs } from '../../store/queries/jobs.ts';
import type { AppScope } from '../../store/queries/reader.ts';
import { recentRuns } from '../../store/queries/recent-runs.ts';
import { actorOf, NEW_APP, notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, type Page, readCursor } from '../http/paging.ts';
import { pageOfSlice } from './convert.ts';
import { JOB_PATH, jobInPath } from './lookups.ts';
import { demandRightsToSave, scopeOf } from './permissions.ts';
import { appParams } from './schemas/apps.ts';
import { appAndName, noContent } from './schemas/common.ts';
import {
  appJobsQuery,
  type Job,
  type JobSummary,
  jobAnswer,
  jobBody,
  jobParams,
  jobQuery,
  jobSummary,
  jobsQuery,
  saveJobHeaders,
} from './schemas/jobs.ts';
import type { Services } from './services.ts';
import { showJob, summariseJob } from './show-job.ts';

const tags = ['Jobs'];

export function jobRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  const lists = { tags, response: { 200: listOf(jobSummary) } };
  const answers = { tags, params: jobParams, response: { 200: jobAnswer } };

  async function list(scope: AppScope, query: z.output<typeof appJobsQuery>): Promise<Page<JobSummary>> {
    const page = { after: readCursor(query.cursor, appAndName), limit: query.limit };
    const jobs = await searchJobs(db, { ...query, scope }, page);
    const recent = await recentRuns(db, jobs.rows, query.recent);
    return pageOfSlice(jobs, (job) => summariseJob(job, recent.get(job.id)));
  }

  async function answer(jobId: number): Promise<Job> {
    const [job] = await readJobs(db, [jobId]);
    if (!job) throw notFound('job');
    return showJob(job);
  }

  /** The job is checked first, so that one which is refused leaves no empty app behind. */
  async function createAppFor(save: Command<'save-job'>, app: string, by: Actor): Promise<number> {
    const env = { zone: scheduler.zone, calendars: await CalendarShelf.read(db) };
    checkSave({ env, now: Date.now() }, undefined, save);
    return scheduler.ensureApp(app, by);
  }

  server.get(
    '/api/v1/jobs',
    {
      config: { right: 'signed-in' },
      schema: { ...lists, summary: 'Search the jobs of all apps', querystring: jobsQuery },
    },
    async (request) => list(await scopeOf(db, request, request.query.app), request.query),
  );

  server.get(
    '/api/v1/apps/:app/jobs',
    {
      config: { right: 'view' },
      schema: { ...lists, summary: "List an app's jobs by name", params: appParams, querystring: appJobsQuery },
    },
    (request) => list([request.appId], request.query),
  );

  server.get(
    JOB_PATH,
    { config: { right: 'view' }, schema: { ...answers, summary: 'Get a job', querystring: jobQuery } },
    async (request, reply) => {
      const job = await jobInPath(db, request, { orArchived: request.query.archived });
      reply.header('etag', `"${job.version}"`);
      return showJob(job);
    },
  );

  server.put(
    JOB_PATH,
    {
      config: { right: 'edit', orNewApp: true },
      schema: {
        ...answers,
        summary: 'Create or replace a job',
        description:
          'What is left out takes its default. A change makes a new version. A new or changed script needs the ' +
          'right `edit-scripts`, and a new child in another app needs `operate` there.',
        headers: saveJobHeaders,
        body: jobBody,
      },
    },
    async (request, reply) => {
      const { app, job: name } = request.params;
      const spec = specIn(request.body);
      const by = actorOf(request);
      let expectVersion = expectedVersion(request.headers);
      if (!request.principal.can('admin')) {
        const [stored] = await findJobs(db, [request.appId], name);
        const privileged = scriptsIn(spec).size > 0 || spec.then.some((child) => child.includes('/'));
        const current = privileged && stored?.archivedAt === null ? stored : undefined;
        // The rights are judged against this version, so a later one that the caller names must not be saved over.
        if (current && (expectVersion ?? 0) > current.version) {
          throw new Problem('conflict', 'version-conflict', `The job is only at version ${current.version}.`);
        }
        expectVersion ??= current?.version;
        await demandRightsToSave(db, request, spec, current?.spec);
      }
      const save = { kind: 'save-job', name, spec, expectVersion } as const;
      const appId = request.appId === NEW_APP ? await createAppFor(save, app, by) : request.appId;
      const { jobId } = await scheduler.command(appId, save, by);
      const job = await answer(jobId);
      reply.header('etag', `"${job.version}"`);
      return job;
    },
  );

  server.delete(
    JOB_PATH,
    {
      config: { right: 'edit' },
      schema: {
        ...answers,
        summary: 'Delete a job',
        description: 'Its unfinished runs are cancelled. It keeps its history and versions, and can be restored.',
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      const { id } = await jobInPath(db, request);
      await scheduler.command(request.appId, { kind: 'archive-job', jobId: id }, actorOf(request));
      return reply.code(204).send(null);
    },
  );

  server.post(
    `${JOB_PATH}/restore`,
    {
      config: { right: 'edit' },
      schema: {
        ...answers,
        summary: 'Restore a deleted job',
        description: 'It needs the rights that creating it would.',
      },
    },
    async (request) => {
      const { id, spec, archivedAt } = await jobInPath(db, request, { orArchived: true });
      if (archivedAt === null) return answer(id);
      await demandRightsToSave(db, request, spec);
      await scheduler.command(request.appId, { kind: 'restore-job', jobId: id }, actorOf(request));
      return answer(id);
    },
  );

  for (const paused of [true, false]) {
    server.post(
      `${JOB_PATH}/${paused ? 'pause' : 'resume'}`,
      { config: { right: 'operate' }, schema: { ...answers, summary: paused ? 'Pause a job' : 'Resume a job' } },
      async (request) => {
        const { id } = await jobInPath(db, request);
        await scheduler.command(request.appId, { kind: 'pause-job', jobId: id, paused }, actorOf(request));
        return answer(id);
      },
    );
  }
}

function specIn(body: z.output<typeof jobBody>): JobSpec {
  return Object.fromEntries(Object.entries(body).filter(([field]) => field in jobSpec.shape)) as JobSpec;
}

export function expectedVersion(headers: z.output<typeof saveJobHeaders>): number | undefined {
  if (headers['if-none-match']) return 0;
  return headers['if-match'] === undefined ? undefined : Number(headers['if-match'].replace(/\D/g, ''));
}
