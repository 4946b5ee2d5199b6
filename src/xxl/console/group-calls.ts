/** An executor group is an app. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { actorOf, NEW_APP, notFound } from '../../api/http/guard.ts';
import { parseInput } from '../../api/http/problems.ts';
import { demandRightsToList, visibleScope } from '../../api/rest/permissions.ts';
import { listedAddresses } from '../../api/rest/schemas/apps.ts';
import type { Services } from '../../api/rest/services.ts';
import { nameSpec } from '../../engine/job-spec.ts';
import { Problem } from '../../problem.ts';
import { type AppWithExecutors, findAppId, readApps, withExecutors } from '../../store/queries/apps.ts';
import { fieldOf, serve } from './calls.ts';
import { alsoNamed, choice, commaList, id, oneId, paging, text, windowOf } from './fields.ts';
import { groupIn } from './owners.ts';
import { page, success } from './replies.ts';
import { rowTime } from './times.ts';

const groupForm = z.object({
  appname: z.string().trim().pipe(nameSpec),
  title: z.string().max(255).optional(),
  addressType: choice,
  addressList: commaList,
});

const listedGroup = z.object({ addressList: listedAddresses.min(1, 'must list an address when addressType is 1') });

export function groupCalls(server: FastifyInstance, { scheduler, database: { read: db } }: Services): void {
  async function save(form: z.output<typeof groupForm>, request: FastifyRequest): Promise<object> {
    const addresses = form.addressType ? parseInput(listedGroup, form).addressList : [];
    await demandRightsToList(db, request, addresses);
    const by = actorOf(request);
    const appId = request.appId === NEW_APP ? await scheduler.ensureApp(form.appname, by) : request.appId;
    await scheduler.command(appId, { kind: 'configure-app', title: form.title, addresses }, by);
    return success(request);
  }

  serve(server, {
    paths: ['/jobgroup/pageList'],
    config: { right: 'signed-in' },
    form: alsoNamed('title', paging.extend({ appname: text, title: text })),
    async handle(form, request) {
      const has = (value: string, part: string): boolean => value.toLowerCase().includes(part.toLowerCase());
      const visible = await readApps(db, visibleScope(request));
      const apps = visible.filter((app) => has(app.name, form.appname) && has(app.title || app.name, form.title));
      const { offset, limit } = windowOf(form);
      return page(request, (await withExecutors(db, apps.slice(offset, offset + limit))).map(groupRow), apps.length);
    },
  });

  serve(server, {
    paths: ['/jobgroup/loadById'],
    config: { right: 'view', owner: groupIn(db, 'id') },
    form: z.object({ id }),
    async handle(form, request) {
      const [app] = await withExecutors(db, await readApps(db, [form.id]));
      if (!app) throw notFound('app');
      return success(request, groupRow(app));
    },
  });

  serve(server, {
    paths: ['/jobgroup/save', '/jobgroup/insert'],
    config: {
      right: 'own',
      orNewApp: true,
      owner: { of: 'app', appId: (request) => findAppId(db, fieldOf(request, 'appname')) },
    },
    form: alsoNamed('title', groupForm),
    handle: save,
  });

  serve(server, {
    paths: ['/jobgroup/update'],
    config: { right: 'own', owner: groupIn(db, 'id') },
    form: alsoNamed('title', groupForm.extend({ id })),
    async handle(form, request) {
      if ((await findAppId(db, form.appname)) !== form.id) {
        throw new Problem(
          'invalid',
          'app-name-fixed',
          'An app cannot be renamed. Change its title instead.',
          'appname',
        );
      }
      return save(form, request);
    },
  });

  serve(server, {
    paths: ['/jobgroup/remove', '/jobgroup/delete'],
    config: { right: 'own', owner: groupIn(db, 'id') },
    form: oneId,
    async handle(form, request) {
      await scheduler.deleteApp(form.id, actorOf(request));
      return success(request);
    },
  });
}

function groupRow(app: AppWithExecutors): object {
  const all = [...new Set([...app.addresses, ...app.executors.map((executor) => executor.address)])];
  // Every group in XXL-JOB has a title, and clients count on it.
  const title = app.title || app.name;
  return {
    id: app.id,
    appname: app.name,
    title,
    name: title,
    addressType: app.addresses.length > 0 ? 1 : 0,
    addressList: (app.addresses.length > 0 ? app.addresses : all).join(',') || null,
    updateTime: rowTime(app.created_at),
    registryList: all.length > 0 ? all : null,
  };
}
