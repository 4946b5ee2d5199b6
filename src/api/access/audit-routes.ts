import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { AuditEntry, AuditFilter, AuditTrail } from '../../access/audit.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, pageOf, readCursor } from '../http/paging.ts';
import { epochMs, iso } from '../rest/convert.ts';
import { type AuditFilterInput, auditEntrySchema, auditFilterSchema, auditQuerySchema } from './schemas.ts';
import { showAuditEntry } from './views.ts';

const tags = ['Audit'];
const COLUMNS = ['id', 'at', 'actor', 'origin', 'action', 'app', 'target', 'reason', 'before', 'after'];
const EXPORT_BATCH = 100;

const KINDS = [
  { path: '/api/v1/audit', right: 'audit', whose: 'the', params: z.object({}) },
  { path: '/api/v1/apps/:app/audit', right: 'own', whose: "an app's", params: z.object({ app: z.string() }) },
] as const;

export function addAuditRoutes(server: HttpServer): void {
  const { audit } = server.access;

  for (const { path, right, whose, params } of KINDS) {
    const filterOf = (request: FastifyRequest, { from, to, ...terms }: AuditFilterInput): AuditFilter => ({
      ...terms,
      appId: right === 'own' ? request.appId : undefined,
      from: epochMs(from),
      to: epochMs(to),
    });

    server.get(
      path,
      {
        config: { right },
        schema: {
          tags,
          summary: `Search ${whose} audit trail, newest first`,
          params,
          querystring: auditQuerySchema,
          response: { 200: listOf(auditEntrySchema) },
        },
      },
      async (request) => {
        const { limit, cursor, ...terms } = request.query;
        const entries = await audit.search(filterOf(request, terms), limit + 1, readCursor(cursor, z.int()));
        return pageOf(entries, limit, (entry) => entry.id, showAuditEntry);
      },
    );

    server.get(
      `${path}.csv`,
      {
        config: { right },
        schema: { tags, summary: `Export ${whose} audit trail as CSV`, params, querystring: auditFilterSchema },
      },
      async (request, reply) => {
        const filter = filterOf(request, request.query);
        // Read before the answer begins, so that a database that is down gives a problem and not an empty file.
        const first = await audit.search(filter, EXPORT_BATCH);
        return reply
          .type('text/csv; charset=utf-8')
          .header('content-disposition', 'attachment; filename="belfry-audit.csv"')
          .send(Readable.from(csvOf(audit, filter, first), { objectMode: false }));
      },
    );
  }
}

async function* csvOf(audit: AuditTrail, filter: AuditFilter, first: AuditEntry[]): AsyncGenerator<string> {
  // Without a byte order mark, Excel reads the file in the system's code page.
  yield stringify([COLUMNS], { bom: true, record_delimiter: 'windows' });
  for (let batch = first; batch.length > 0; batch = await audit.search(filter, EXPORT_BATCH, batch.at(-1)?.id)) {
    const records = batch.map((entry) => ({ ...entry, at: iso(entry.at) }));
    yield stringify(records, {
      columns: COLUMNS,
      escape_formulas: true,
      quoted_string: true,
      record_delimiter: 'windows',
    });
  }
}
