// In this process, so that an edit can be slipped in between an apply's check and its last commit.
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Client } from '../../src/cli/client.ts';
import { Node } from '../../src/node/node.ts';
import { startServer } from '../../src/server.ts';
import { readSettings } from '../../src/settings.ts';
import { ADMIN_TOKEN } from '../support/belfry.ts';
import { scratchDatabase } from '../support/databases.ts';

test('when the last app refuses, it changes nothing, and the apps before it are put back', async () => {
  const settings = readSettings(
    { data: (await scratchDatabase('sqlite')).dataDir, port: 0, adminToken: ADMIN_TOKEN },
    {},
  );
  const server = await startServer({ settings, log: pino({ level: 'silent' }), onFirstSecrets() {} });
  onTestFinished(() => server.stop());
  const client = new Client({ url: server.url }, { BELFRY_TOKEN: ADMIN_TOKEN });
  const bodyWith = (param: string, ...names: string[]) => ({
    prune: true,
    files: ['first', 'last'].map((app) => ({
      app,
      jobs: names.map((name) => ({ name, spec: { handler: 'h', param } })),
    })),
  });
  const params = async () =>
    (await client.list('/apps/first/definitions')).map(({ name, spec }) => `${name} ${spec.param}`);
  await client.post('/apply', bodyWith('old', 'dropped', 'edited'));

  const { command } = Node.prototype;
  let commits = 0;
  vi.spyOn(Node.prototype, 'command').mockImplementation(async function (appId, asked, by) {
    if (asked.kind === 'apply-jobs' && ++commits === 2) {
      expect(await params()).toEqual(['added new', 'edited new']);
      await client.call('PUT', '/apps/last/jobs/edited', { body: { handler: 'meanwhile' } });
    }
    return command.call(this, appId, asked, by);
  });
  const next = bodyWith('new', 'added', 'edited');
  await expect(client.post('/apply', next)).rejects.toThrow(/last\/edited: .* version 2.* were undone/);

  expect(await params()).toEqual(['dropped old', 'edited old']);
  expect(await client.list('/apps/last/jobs')).toMatchObject([{ name: 'dropped' }, { handler: 'meanwhile' }]);
  expect((await client.post('/diff', next)).conflicts).toMatchObject([{ app: 'last', job: 'edited' }]);
});
