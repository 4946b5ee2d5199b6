import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Executor } from '../../executor/src/index.ts';
import { problem, useApi, withChildren } from '../support/api-fixture.ts';
import { EXECUTOR_TOKEN } from '../support/belfry.ts';
import { DATABASE_KINDS } from '../support/databases.ts';
import { belfry, folderWith } from './command-line.ts';

const work = { handler: 'work' };

function bodyOf(apps: Record<string, Record<string, object>>, options = {}) {
  const files = Object.entries(apps).map(([app, jobs]) => ({
    app,
    jobs: Object.entries(jobs).map(([name, spec]) => ({ name, spec })),
  }));
  return { files, ...options };
}

describe.each(DATABASE_KINDS)('applying on %s', (kind) => {
  const api = useApi(kind);
  const apply = (apps, options?, headers?) => api.call('POST', '/apply', bodyOf(apps, options), headers);

  test('more jobs than an ordinary call could carry go in at once, and a second apply changes nothing', async () => {
    const spec = { ...work, tags: Array.from({ length: 32 }, (_, n) => `t${n}`), schedule: { cron: '0 0 2 1 1 ?' } };
    const many = Object.fromEntries(
      Array.from({ length: 1500 }, (_, n) => [`job-${n}`, withChildren(spec, ...(n ? [`job-${n - 1}`] : []))]),
    );
    expect((await apply({ many })).body.changes).toHaveLength(1500);
    expect((await apply({ many })).body).toMatchObject({ changes: [], unchanged: 1500, conflicts: [] });
    expect(await api.all('/apps/many/definitions?limit=1000')).toHaveLength(1500);
  });

  test('an edit or a deletion on the server is a conflict until it is forced, or the files take it in', async () => {
    await apply({ edits: { a: work, b: work, c: work } });
    await api.ok('PUT', '/apps/edits/jobs/a', { ...work, param: 'hot fix' });
    await api.ok('DELETE', '/apps/edits/jobs/b');
    const files = { edits: { a: work, b: work, c: { ...work, param: 'new' } } };
    expect(await apply(files)).toEqual(problem(409, 'jobs-in-conflict'));
    expect((await api.ok('POST', '/diff', bodyOf(files))).conflicts).toMatchObject([
      { job: 'a', code: 'edited-on-server' },
      { job: 'b', code: 'deleted-on-server' },
    ]);
    expect(await api.ok('GET', '/apps/edits/jobs/c')).toMatchObject({ version: 1 });

    await apply({ edits: { a: { ...work, param: 'hot fix' } } });
    expect((await api.ok('POST', '/diff', bodyOf(files))).conflicts).toMatchObject([{ job: 'b' }]);
    expect((await apply(files, { force: true })).body.changes).toHaveLength(3);
    expect((await apply({ edits: { a: work } }, { prune: true })).body.changes).toHaveLength(2);
    expect((await apply(files)).body.changes).toMatchObject([{ kind: 'restore' }, { kind: 'restore' }]);
  });
});

describe('jobs as code', () => {
  const api = useApi('sqlite');
  const apply = (apps, options?, headers?) => api.call('POST', '/apply', bodyOf(apps, options), headers);
  const cli = (cwd: string, ...args: string[]) => belfry(api.server.url, args, { cwd });

  test('an export has no ids or secrets, applies unchanged, and knows the edits made since', async () => {
    const headers = { Authorization: 'Bearer s3cret', 'X-Key': '{{secret:KEY}}' };
    await api.ok('PUT', '/apps/shop/jobs/ping', {
      http: { url: 'https://u:s3cret@shop.example.com/?token=s3cret', headers },
    });
    await api.ok('PUT', '/apps/shop/jobs/tidy', { script: { language: 'shell', source: 'echo $HOME\nrm a\n' } });
    await api.ok('PUT', '/apps/shop/jobs/007', {
      ...work,
      param: '007',
      timeout: '30',
      schedule: { cron: '0 0 2 * * ?' },
    });
    const folder = folderWith();
    const edit = (name, from, to) =>
      writeFileSync(join(folder, name), readFileSync(join(folder, name), 'utf8').replace(from, to));
    expect((await cli(folder, 'export', '--app', 'shop', '--out', '.')).stderr).toContain('a secret of shop/ping');
    expect(readFileSync(join(folder, 'shop.yaml'), 'utf8')).not.toMatch(/s3cret|\bid:|version|overlap/);
    expect(await cli(folder, 'diff', '.', '--exit-code')).toMatchObject({
      code: 0,
      stdout: 'No changes; 3 unchanged.\n',
    });

    edit('shop/tidy.sh', 'rm a', 'rm b');
    edit('shop.yaml', '0 0 2', '0 30 3');
    edit('shop.yaml', 'KEY', 'OTHER');
    const diff = await cli(folder, 'diff', '.', '--exit-code');
    expect(diff.code).toBe(2);
    expect(diff.stdout).toContain('schedule.cron: "0 0 2 * * ?" → "0 30 3 * * ?"');
    expect(diff.stdout).toMatch(/next fires were: \S+T02:00:00\+08:00.*\n +next fires: +\S+T03:30:00/);
    expect(diff.stdout).toMatch(/-rm a\n +\+rm b/);
    expect((await cli(folder, 'export', '-a', 'shop', '-o', '.')).stderr).toContain('--overwrite');

    await api.ok('PUT', '/apps/shop/jobs/007', { ...work, param: 'since' });
    const refused = await cli(folder, 'apply', '.');
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^conflict: shop.yaml:4: jobs.007: was saved/m),
    });
    expect(refused.stderr.match(/conflict:/g)).toHaveLength(1);
    expect((await cli(folder, 'apply', '.', '--force')).stdout).toContain('3 updated');
    expect((await api.ok('GET', '/apps/shop/jobs/ping')).http.headers.Authorization).toBe('Bearer s3cret');

    edit('shop.yaml', 'app: shop', 'app: elsewhere');
    expect((await cli(folder, 'apply', '.')).stderr).toMatch(
      /shop.yaml:\d+: jobs.ping.http.url: .* stands for a secret/,
    );
  });

  test('every fault is named by file, line and field, and nothing is applied', async () => {
    const folder = folderWith({
      'a.yaml': 'app: sound\njobs:\n  one: { handler: work }\n',
      'b.yml': `app: faulty
jobs:
  late:
    handler: work
    schedule:
      cron: 0 0 25 * * ?
  orphan:
    handler: work
    then: [sound/one, nobody]
  past:
    handler: work
    schedule: { at: "2020-01-01T00:00:00Z" }
`,
    });
    const { code, stderr } = await cli(folder, 'apply', '.');
    expect(code).toBe(1);
    expect(stderr).toContain('b.yml:6: jobs.late.schedule.cron: ');
    expect(stderr).toContain('b.yml:9: jobs.orphan.then: there is no job nobody');
    expect(stderr).toContain('b.yml:12: jobs.past.schedule: The schedule has no future fire');
    expect(await api.call('GET', '/apps/sound')).toEqual(problem(404, 'app-not-found'));
  });

  test('a pause outlasts an apply, nothing is deleted unasked, and a missing handler is a warning', async () => {
    const executor = new Executor({ url: api.server.url, token: EXECUTOR_TOKEN, app: 'held' });
    executor.handle('work', () => {});
    await executor.start();
    onTestFinished(() => executor.stop());
    await expect.poll(async () => (await api.call('GET', '/apps/held/executors')).body.items).toHaveLength(1);
    await apply({ held: { a: work, b: work } });
    await api.ok('POST', '/apps/held/jobs/a/pause');

    const input = 'app: held\njobs:\n  a:\n    handler: wrok\n';
    const { code, stdout, stderr } = await belfry(api.server.url, ['apply', '-'], { input });
    expect(code).toBe(0);
    expect(stdout).toContain('Kept without --prune: 1 job in no file (held/b)');
    expect(stderr).toBe(
      'warning: -:3: jobs.a: stays paused\nwarning: -:4: jobs.a.handler: no executor has the handler wrok\n',
    );
    expect(await api.all('/apps/held/jobs')).toMatchObject([{ paused: true, handler: 'wrok' }, { name: 'b' }]);
  });

  test('children and cycles are judged on the result, across apps', async () => {
    const first = { left: { a: withChildren(work, 'right/b') }, right: { b: work } };
    expect((await apply(first)).status).toBe(200);
    const [misspelt] = (await api.ok('POST', '/diff', bodyOf({ Right: {} }))).warnings;
    expect(misspelt.message).toContain('Did you mean right?');
    expect((await apply({ right: { b: withChildren(work, 'left/a') } })).body.detail).toContain(
      'right/b → left/a → right/b',
    );
    expect((await apply({ ...first, right: {} }, { prune: true })).body.detail).toContain('pruning would delete');
    expect((await apply({ left: { a: work }, right: { b: { steps: { s: { job: 'left/a' } } } } })).status).toBe(200);
  });

  test('each change needs the rights that it would need alone', async () => {
    await apply({ mine: { a: work }, seen: { a: work }, hidden: { a: work } });
    const editor = await api.tokenOfUser({ mine: 'editor', seen: 'viewer' });
    const changed = { a: { ...work, param: 'x' } };
    const script = { script: { language: 'shell', source: 'true' } };
    expect(await apply({ mine: changed, seen: changed }, {}, editor)).toEqual(problem(403, 'missing-right'));
    expect(await apply({ mine: { ...changed, b: script } }, {}, editor)).toEqual(problem(403, 'missing-right'));
    expect(await apply({ mine: { a: withChildren(work, 'seen/a') } }, {}, editor)).toEqual(
      problem(403, 'missing-right'),
    );
    expect((await apply({ mine: { a: withChildren(work, 'hidden/a') } }, {}, editor)).body.detail).toContain(
      'there is no job',
    );
    expect(await api.call('POST', '/diff', bodyOf({ hidden: {} }), editor)).toEqual(problem(404, 'app-not-found'));
    expect(await api.ok('GET', '/apps/mine/jobs/a')).toMatchObject({ version: 1 });
    expect((await apply({ mine: changed, seen: { a: work } }, {}, editor)).status).toBe(200);
  });
});
