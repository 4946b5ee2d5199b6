/** XXL-JOB's users are administrators, or else may do everything to the jobs of the groups in their `permission`. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { MAX_PASSWORD_LENGTH, passwordSpec } from '../../access/passwords.ts';
import { type User, userNameSpec } from '../../access/users.ts';
import { changeOwnPassword } from '../../api/access/session-routes.ts';
import { refuseSelf } from '../../api/access/user-routes.ts';
import { actorOf, notFound } from '../../api/http/guard.ts';
import type { Services } from '../../api/rest/services.ts';
import { readApps } from '../../store/queries/apps.ts';
import { holds } from '../../store/queries/reader.ts';
import { serve } from './calls.ts';
import { choice, id, idList, oneId, orAbsent, paging, text, windowOf } from './fields.ts';
import { page, success } from './replies.ts';

const ADMIN_ROLE = 1;
const userForm = z.object({
  role: choice,
  permission: idList,
});

export function userCalls(server: FastifyInstance, { database: { read: db } }: Services): void {
  const { users, members } = server.access;
  // A refused call's address goes into the audit trail, so these take no GET, which would have a password in it.
  const changes = { config: { right: 'admin' }, postOnly: true } as const;

  async function userWithId(userId: number): Promise<User> {
    const user = await db.selectFrom('belfry_users').selectAll().where('id', '=', userId).executeTakeFirst();
    if (!user) throw notFound('user');
    return user;
  }

  /** The apps in which each of these users was given a role by hand. */
  async function appsOf(userIds: number[]): Promise<{ user_id: number; app_id: number }[]> {
    if (userIds.length === 0) return [];
    const byHand = db.selectFrom('belfry_members').innerJoin('belfry_apps', 'id', 'app_id').where('via', '=', 'hand');
    return byHand.select(['user_id', 'app_id']).where('user_id', 'in', userIds).orderBy('app_id').execute();
  }

  async function demandApps(appIds: number[]): Promise<void> {
    if ((await readApps(db, appIds)).length < new Set(appIds).size) throw notFound('app');
  }

  /** A role that the user has already stays as it is, since the form cannot say viewer or owner. */
  async function permit(request: FastifyRequest, user: User, wanted: number[]): Promise<void> {
    const held = (await appsOf([user.id])).map(({ app_id }) => app_id);
    for (const appId of new Set([...held, ...wanted])) {
      if (held.includes(appId) && wanted.includes(appId)) continue;
      const grant = wanted.includes(appId) ? ({ role: 'editor', scripts: true } as const) : null;
      await members.set(appId, user.name, grant, request.principal, actorOf(request));
    }
  }

  serve(server, {
    paths: ['/user/pageList'],
    config: { right: 'audit' },
    form: paging.extend({ username: text, role: choice }),
    async handle({ username, role = -1, ...form }, request) {
      let found = db.selectFrom('belfry_users');
      if (username) found = found.where(holds('name', username));
      if (role >= 0) {
        found = found.where((eb) => eb(eb.fn.coalesce('role', eb.val('')), role === ADMIN_ROLE ? '=' : '!=', 'admin'));
      }
      const { offset, limit } = windowOf(form);
      const { total } = await found.select(({ fn }) => fn.countAll<number>().as('total')).executeTakeFirstOrThrow();
      const listed = await found.select(['id', 'name', 'role']).orderBy('name').limit(limit).offset(offset).execute();
      const permissions = new Map(listed.map((user): [number, number[]] => [user.id, []]));
      for (const { user_id, app_id } of await appsOf([...permissions.keys()])) permissions.get(user_id)?.push(app_id);
      const rows = listed.map((user) => ({
        id: user.id,
        username: user.name,
        password: null,
        role: user.role === 'admin' ? ADMIN_ROLE : 0,
        permission: permissions.get(user.id)?.join(','),
      }));
      return page(request, rows, total);
    },
  });

  serve(server, {
    ...changes,
    paths: ['/user/add', '/user/insert'],
    form: userForm.extend({ username: userNameSpec, password: passwordSpec }),
    async handle({ username, password, role, permission }, request) {
      await demandApps(permission);
      const user = await users.create(
        username,
        { password, role: role === ADMIN_ROLE ? 'admin' : null },
        actorOf(request),
      );
      await permit(request, user, permission);
      return success(request);
    },
  });

  serve(server, {
    ...changes,
    paths: ['/user/update'],
    form: userForm.extend({ id, password: orAbsent(passwordSpec.optional()) }),
    async handle(form, request) {
      const user = await userWithId(form.id);
      await refuseSelf(request, user.name);
      await demandApps(form.permission);
      // An auditor is shown as an ordinary user, and stays an auditor.
      const role = form.role === ADMIN_ROLE ? 'admin' : user.role === 'admin' ? null : undefined;
      await users.update(user.name, { role, password: form.password }, actorOf(request));
      await permit(request, user, form.permission);
      return success(request);
    },
  });

  serve(server, {
    ...changes,
    paths: ['/user/remove', '/user/delete'],
    form: oneId,
    async handle(form, request) {
      const { name } = await userWithId(form.id);
      await refuseSelf(request, name);
      await users.delete(name, actorOf(request));
      return success(request);
    },
  });

  serve(server, {
    paths: ['/user/updatePwd', '/auth/updatePwd'],
    config: { right: 'signed-in' },
    postOnly: true,
    form: z.object({ oldPassword: z.string().min(1).max(MAX_PASSWORD_LENGTH), password: passwordSpec }),
    async handle({ oldPassword, password }, request) {
      await changeOwnPassword(request, oldPassword, password);
      return success(request);
    },
  });
}
