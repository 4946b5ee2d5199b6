import { latestEditAt } from '../../store/queries/applied.ts';
import { readApps } from '../../store/queries/apps.ts';
import { searchJobs } from '../../store/queries/jobs.ts';
import { notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { readCursor } from '../http/paging.ts';
import { pageOfSlice } from '../rest/convert.ts';
import { appParams } from '../rest/schemas/apps.ts';
import { appAndName, listQuery } from '../rest/schemas/common.ts';
import type { Services } from '../rest/services.ts';
import { writeBasis } from './basis.ts';
import { briefSpec } from './brief-spec.ts';
import { definitionsAnswer } from './schemas.ts';
import { hideSecrets } from './secrets.ts';

const tags = ['Jobs as code'];

export function applyRoutes(server: HttpServer, services: Services): void {
  const db = services.database.read;

  server.get(
    '/api/v1/apps/:app/definitions',
    {
      config: { right: 'view' },
      schema: {
        summary: "Export an app's jobs",
        tags,
        params: appParams,
        querystring: listQuery,
        response: { 200: definitionsAnswer },
      },
    },
    async ({ appId, query: { cursor, limit } }) => {
      const [app] = await readApps(db, [appId]);
      if (!app) throw notFound('app');
      // Read first, so that it never claims an edit that the jobs lack.
      const basis = writeBasis(app, await latestEditAt(db, appId));
      const jobs = await searchJobs(db, { scope: [appId] }, { after: readCursor(cursor, appAndName), limit });
      const page = pageOfSlice(jobs, ({ name, spec, fault }) => ({ name, spec: hideSecrets(briefSpec(spec)), fault }));
      return { ...page, basis };
    },
  );
}
