// One server for all the tests of a `describe`, which keep out of each other's way by using apps of their own.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect } from 'vitest';
import { Belfry } from './belfry.ts';
import type { DatabaseKind } from './databases.ts';

export function useApi(kind: DatabaseKind) {
  let server: Belfry;
  beforeAll(async () => {
    server = await Belfry.start({ kind });
  });
  afterAll(() => server?.dispose());

  const call: Belfry['call'] = (...request) => server.call(...request);
  const ok: Belfry['ok'] = (...request) => server.ok(...request);

  /** The items of every page of a list. */
  async function all(path: string) {
    const pages = [await ok('GET', path)];
    while (pages.at(-1).next) {
      pages.push(await ok('GET', `${path}${path.includes('?') ? '&' : '?'}cursor=${pages.at(-1).next}`));
    }
    return pages.flatMap((page) => page.items);
  }

  return {
    get server() {
      return server;
    },
    call,
    ok,
    all,
    names: async (path: string) => (await all(path)).map((item) => item.name),
    runReaches: (id: number, state: string) => server.runLike(id, { state }),

    /** The headers of a new user who has these roles, by app. */
    async tokenOfUser(roles: Record<string, string>) {
      const user = `user-${randomUUID()}`;
      await ok('POST', '/users', { name: user });
      for (const [app, role] of Object.entries(roles)) await ok('PUT', `/apps/${app}/members/${user}`, { role });
      const rights = ['operate', 'edit', 'edit-scripts', 'own'];
      const { secret } = await ok('POST', '/tokens', { name: 'test', user, rights });
      return { authorization: `Bearer ${secret}` };
    },
  };
}

/** Matches the answer of `call`. */
export function problem(status: number, code: string) {
  return expect.objectContaining({ status, body: expect.objectContaining({ status, code }) });
}

export function withChildren(job: object, ...children: string[]) {
  // biome-ignore lint/suspicious/noThenProperty: the field's public name
  return { ...job, then: children };
}
