import type { z } from 'zod';
import { readExecutors, type StoredExecutor } from '../../store/queries/apps.ts';
import type { AppScope } from '../../store/queries/reader.ts';
import { actorOf } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { listOf, type Page, readCursor } from '../http/paging.ts';
import { iso, pageOfSlice } from './convert.ts';
import { visibleScope } from './permissions.ts';
import { appParams, drainBody, type Executor, executorAnswer, executorsQuery } from './schemas/apps.ts';
import { appAndName, noContent } from './schemas/common.ts';
import type { Services } from './services.ts';

const tags = ['Executors'];

export function executorRoutes(server: HttpServer, { scheduler, database: { read: db } }: Services): void {
  const lists = { tags, querystring: executorsQuery, response: { 200: listOf(executorAnswer) } };

  async function list(scope: AppScope, { cursor, ...query }: z.output<typeof executorsQuery>): Promise<Page<Executor>> {
    const after = readCursor(cursor, appAndName);
    return pageOfSlice(await readExecutors(db, { ...query, scope, after }), showExecutor);
  }

  server.get(
    '/api/v1/executors',
    { config: { right: 'signed-in' }, schema: { ...lists, summary: 'List the executors of all apps' } },
    (request) => list(visibleScope(request), request.query),
  );

  server.get(
    '/api/v1/apps/:app/executors',
    { config: { right: 'view' }, schema: { ...lists, summary: "List an app's executors", params: appParams } },
    (request) => list([request.appId], request.query),
  );

  server.post(
    '/api/v1/apps/:app/executors/drain',
    {
      config: { right: 'operate' },
      schema: {
        summary: 'Take an executor out of routing, or put it back',
        description: 'What it is running goes on.',
        tags,
        params: appParams,
        body: drainBody,
        response: { 204: noContent },
      },
    },
    async (request, reply) => {
      await scheduler.command(request.appId, { kind: 'drain-executor', ...request.body }, actorOf(request));
      return reply.code(204).send(null);
    },
  );
}

function showExecutor({ registration, ...executor }: StoredExecutor): Executor {
  const offers = registration?.offers;
  return {
    app: executor.app,
    address: executor.address,
    listed: executor.listed !== null,
    registered: executor.beatAt !== null,
    dialsOut: registration?.via !== undefined,
    beatAt: iso(executor.beatAt),
    health: executor.health,
    trouble: executor.trouble,
    drained: executor.drained,
    draining: registration?.draining ?? false,
    offers: offers ? { handlers: [...offers.handlers], scripts: [...offers.scripts], http: offers.http } : null,
    labels: registration?.labels ?? {},
    capacity: registration?.capacity ?? null,
    clockSkewMs: registration?.clockSkewMs ?? null,
  };
}
