import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { changeRow } from '../../access/audit.ts';
import { resolve } from '../../alerts/lifecycle.ts';
import { findIncident, type Incident as Stored, searchIncidents } from '../../store/alerts/incidents.ts';
import type { Ledger } from '../../store/alerts/ledger.ts';
import { readAlertedJobs, readSilences } from '../../store/alerts/policies.ts';
import { NONE } from '../../store/alerts/tables.ts';
import type { Database } from '../../store/database.ts';
import { readApps } from '../../store/queries/apps.ts';
import { type Reader, sliceOf } from '../../store/queries/reader.ts';
import { actorOf, notFound, type Owner } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, readCursor } from '../http/paging.ts';
import { cursorOf, iso } from '../rest/convert.ts';
import { jobIdIn } from '../rest/lookups.ts';
import { scopeOf } from '../rest/permissions.ts';
import { type Incident, incidentAnswer, incidentParams, incidentsQuery } from './schemas.ts';

const INCIDENT = '/api/v1/incidents/:id';
const tags = ['Alerts'];

const ACTIONS = {
  acknowledge: {
    summary: 'Acknowledge an incident, which stops its reminders',
    apply(incident: Stored, by: string): void {
      incident.acknowledged ??= { at: Date.now(), by };
    },
  },
  close: {
    summary: 'Close an incident by hand',
    apply: (incident: Stored): void => resolve(incident, 'closed', Date.now()),
  },
};

export function incidentRoutes(server: HttpServer, { read: db, lookup, write }: Database, ledger: Ledger): void {
  const owner: Owner = {
    of: 'incident',
    appId: async (request: FastifyRequest) => (await findIncident(db, (request.params as { id: number }).id))?.appId,
  };
  const answers = { tags, params: incidentParams, response: { 200: incidentAnswer } };

  async function answer(id: number): Promise<Incident> {
    const stored = await findIncident(db, id);
    const [shown] = await showIncidents(db, stored ? [stored] : []);
    if (!shown) throw notFound('incident');
    return shown;
  }

  server.get(
    '/api/v1/incidents',
    {
      config: { right: 'signed-in' },
      schema: {
        summary: 'List incidents, newest first',
        tags,
        querystring: incidentsQuery,
        response: { 200: listOf(incidentAnswer) },
      },
    },
    async (request) => {
      const { app, state, limit, cursor } = request.query;
      const scope = await scopeOf(db, request, app);
      const search = { scope, jobId: await jobIdIn(db, scope, request.query), state, limit: limit + 1 };
      const found = await searchIncidents(db, { ...search, before: readCursor(cursor, z.int()) });
      const { rows, next } = sliceOf(found, limit, ({ id }) => id);
      return { items: await showIncidents(db, rows), next: cursorOf(next) };
    },
  );

  server.get(
    INCIDENT,
    { config: { right: 'view', owner }, schema: { ...answers, summary: 'Get an incident' } },
    ({ params }) => answer(params.id),
  );

  for (const [action, { summary, apply }] of Object.entries(ACTIONS)) {
    server.post(
      `${INCIDENT}/${action}`,
      { config: { right: 'operate', owner }, schema: { ...answers, summary } },
      async (request) => {
        const by = actorOf(request);
        await ledger.change(async (changes) => {
          const incident = await findIncident(lookup, request.params.id);
          if (incident?.resolvedAt !== null) return;
          apply(incident, by.name);
          changes.incidents.add(incident);
          const { id, appId, name: target } = incident;
          const entry = changeRow(by, { action: `incident.${action}`, target, appId, after: { id } });
          changes.statement(write.insertInto('belfry_audit').values(entry));
        });
        return answer(request.params.id);
      },
    );
  }
}

async function showIncidents(db: Reader, incidents: readonly Stored[]): Promise<Incident[]> {
  const appIds = [...new Set(incidents.map(({ appId }) => appId))];
  const jobIds = incidents.flatMap(({ jobId }) => jobId ?? []);
  const [apps, jobs, silences] = await Promise.all([
    readApps(db, appIds),
    readAlertedJobs(db, jobIds),
    readSilences(db, appIds, Date.now()),
  ]);
  return incidents.flatMap(({ id, appId, jobId, name, kind, failures, told, evidence, acknowledged, ...incident }) => {
    const app = apps.find((each) => each.id === appId)?.name;
    if (app === undefined) return [];
    const { runId = null, step = null, reason = null, error = null, attempts = null, at } = evidence;
    const ends = silences.filter((s) => s.app_id === appId && [NONE, jobId].includes(s.job_id)).map((s) => s.ends_at);
    const job = jobs.get(jobId ?? NONE);
    return {
      ...{ id, app, name, kind, failures, told, runId, step, reason, error, attempts },
      job: jobId === null ? null : name,
      state: incident.resolution ?? 'open',
      openedAt: iso(incident.openedAt),
      resolvedAt: iso(incident.resolvedAt),
      acknowledged: acknowledged && { at: iso(acknowledged.at), by: acknowledged.by },
      silencedUntil: ends.length > 0 && incident.resolvedAt === null ? iso(Math.max(...ends)) : null,
      at: iso(at),
      owner: job?.owner || null,
      runbook: job?.alerts.runbook ?? null,
    };
  });
}
