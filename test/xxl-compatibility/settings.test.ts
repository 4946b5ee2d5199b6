import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBelfry } from '../support/belfry.ts';
import { DATABASE_KINDS, scratchDatabase } from '../support/databases.ts';

test.each(DATABASE_KINDS)("a server on %s starts from XXL-JOB's settings", async (kind) => {
  const { url, dataDir } = await scratchDatabase(kind);
  const logs = join(dataDir, 'applogs', 'belfry');
  await mkdir(logs, { recursive: true });
  await writeFile(join(logs, 'belfry.2020-01-01.log'), '');
  const database = url ? new URL(url) : null;
  const datasource = database && {
    SPRING_DATASOURCE_URL: `jdbc:${kind === 'postgres' ? 'postgresql' : 'mysql:loadbalance'}://${database.host}${database.pathname}?useUnicode=true`,
    SPRING_DATASOURCE_USERNAME: database.username,
    SPRING_DATASOURCE_PASSWORD: decodeURIComponent(database.password),
  };
  const belfry = await startBelfry({
    store: { dataDir },
    args: ['--server.servlet.context-path=/scheduler'],
    env: {
      ...datasource,
      BELFRY_EXECUTOR_TOKEN: undefined,
      LOG_HOME: join(dataDir, 'applogs'),
      PARAMS: '--xxl.job.accessToken=default_token --xxl.job.triggerpool.fast.max=200',
      JAVA_OPTS: '-Xmx1g -Dspring.mail.host=127.0.0.1 -Dspring.mail.port=465 -Dspring.mail.from=jobs@example.com',
    },
  });
  expect((await readdir(dataDir)).some((name) => /\.(db|sqlite)/.test(name))).toBe(kind === 'sqlite');
  expect(await (await fetch(`${belfry.url}/scheduler/actuator/health`)).json()).toEqual({ status: 'UP' });
  await belfry.executor({ app: 'shop', token: 'default_token', admins: [`${belfry.url}/scheduler`], handlers: {} });
  expect(JSON.stringify(await belfry.ok('GET', '/server'))).toContain('weak-executor-token');
  expect((await belfry.ok('GET', '/channels')).items).toMatchObject([{ name: 'xxl-job-mail', security: 'tls' }]);
  expect(belfry.output.match(/triggerpool/g)).toHaveLength(1);

  await belfry.ok('DELETE', '/channels/xxl-job-mail');
  await belfry.stop();
  const files = await readdir(logs);
  expect(files).not.toContain('belfry.2020-01-01.log');
  expect(await readFile(join(logs, files.at(-1)), 'utf8')).toContain('"stopped"');
  await belfry.start();
  expect((await belfry.ok('GET', '/channels')).items).toEqual([]);
});
