import { z } from 'zod';
import { findVersion, readVersions, type VersionEntry } from '../../store/queries/job-versions.ts';
import { actorOf, notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { iso } from './convert.ts';
import { JOB_PATH, jobInPath } from './lookups.ts';
import { listQuery } from './schemas/common.ts';
import {
  jobParams,
  purgeAnswer,
  purgeQuery,
  type VersionSummary,
  versionAnswer,
  versionParams,
  versionSummary,
} from './schemas/jobs.ts';
import type { Services } from './services.ts';

const tags = ['Jobs'];

/** A job's past, which it keeps when it is deleted. */
export function historyRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  server.get(
    `${JOB_PATH}/versions`,
    {
      config: { right: 'view' },
      schema: {
        summary: "List a job's versions, newest first",
        tags,
        params: jobParams,
        querystring: listQuery,
        response: { 200: listOf(versionSummary) },
      },
    },
    async (request) => {
      const { cursor, limit } = request.query;
      const job = await jobInPath(db, request, { orArchived: true });
      const versions = await readVersions(db, job.id, readCursor(cursor, z.int32()) ?? job.version + 1, limit + 1);
      return pageOf(versions, limit, (entry) => entry.version, showEntry);
    },
  );

  server.get(
    `${JOB_PATH}/versions/:version`,
    {
      config: { right: 'view' },
      schema: { summary: 'Get a version of a job', tags, params: versionParams, response: { 200: versionAnswer } },
    },
    async (request) => {
      const job = await jobInPath(db, request, { orArchived: true });
      const version = await findVersion(db, job.id, request.params.version);
      if (!version) throw notFound('version');
      return { ...showEntry(version), spec: version.spec, fault: version.fault };
    },
  );

  server.delete(
    `${JOB_PATH}/runs`,
    {
      config: { right: 'own' },
      schema: {
        summary: "Purge a job's history",
        tags,
        params: jobParams,
        querystring: purgeQuery,
        response: { 200: purgeAnswer },
      },
    },
    async (request) => {
      const job = await jobInPath(db, request, { orArchived: true });
      return { removed: await scheduler.purge(job.id, Date.parse(request.query.before), actorOf(request)) };
    },
  );
}

function showEntry({ version, savedAt, savedBy }: VersionEntry): VersionSummary {
  return { version, savedAt: iso(savedAt), savedBy };
}
