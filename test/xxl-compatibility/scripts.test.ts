import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { useApi, withChildren } from '../support/api-fixture.ts';
import { ADMIN_PASSWORD, ADMIN_TOKEN, EXECUTOR_TOKEN } from '../support/belfry.ts';
import { ensurePython, scratchFolder } from '../support/community.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

const client = await ensurePython('xxl-admin-sh==0.1.1');
const refusal = (text) => expect.objectContaining({ code: 500, msg: expect.stringContaining(text) });
const done = expect.objectContaining({ code: 200 });

function formCaller(api: ReturnType<typeof useApi>) {
  const post = (path, form, headers = {}) =>
    fetch(`${api.server.url}${path}`, { method: 'POST', headers, body: new URLSearchParams(form) });
  const call = async (path, form = {}, headers: object = { authorization: `Bearer ${ADMIN_TOKEN}` }) =>
    (await post(path, form, headers)).json();
  const signIn = async (userName, password) => ({
    cookie: (await post('/login', { userName, password })).headers.getSetCookie()[0]?.split(';')[0],
  });
  return { call, signIn };
}

describe.each(DATABASE_KINDS)("XXL-JOB's user calls on %s", (kind) => {
  const api = useApi(kind);
  const { call, signIn } = formCaller(api);

  test('make, change and remove a user, and keep the roles that they cannot express', async () => {
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map(async (app) => (await api.ok('PUT', `/apps/${app}`)).id));
    const user = { username: 'Lin', password: 'a first password', role: 0, permission: `${a},${b}` };
    expect(await call('/user/add', { ...user, password: '123456' })).toEqual(refusal('at least 10'));
    expect(await call('/user/add', { ...user, permission: 999 })).toEqual(refusal('no such app'));
    expect(await call('/user/add', user)).toEqual(done);
    const list = async (filter) => (await call('/user/pageList', { start: 0, ...filter })).data;
    const [row] = await list({ username: 'LI', role: 0 });
    expect(row).toMatchObject({ username: 'lin', password: null, role: 0, permission: [a, b].sort().join() });
    expect(await list({ role: 1 })).toMatchObject([{ username: 'admin' }]);

    await api.ok('PUT', '/apps/a/members/lin', { role: 'viewer' });
    await api.ok('PATCH', '/users/lin', { role: 'auditor' });
    expect(await call('/user/update', { ...row, password: '', permission: `${a},${c}` })).toEqual(done);
    expect(await api.ok('GET', '/users/lin')).toMatchObject({
      role: 'auditor',
      apps: [
        { app: 'a', role: 'viewer' },
        { app: 'c', role: 'editor', scripts: true },
      ],
    });

    const lin = await signIn('lin', user.password);
    expect(await call('/user/update', { id: row.id, role: 1 }, lin)).toEqual(refusal('needs the right'));
    const change = (oldPassword) => call('/auth/updatePwd', { oldPassword, password: 'a second password' }, lin);
    expect((await change('not the password')).code).toBe(500);
    expect(await change(user.password)).toEqual(done);
    expect((await signIn('lin', 'a second password')).cookie).toBeDefined();
    expect(await call('/user/delete', { 'ids[]': row.id })).toEqual(done);
    expect(await list({ role: -1 })).toHaveLength(1);
  });
});

describe('scripts', () => {
  const api = useApi('sqlite');
  const { call } = formCaller(api);

  test("the management API of 3.5 takes an app's own token for that app, or an API token", async () => {
    const jobGroup = (await api.ok('PUT', '/apps/managed')).id;
    const other = await api.ok('PUT', '/apps/other/jobs/work', { handler: 'work' });
    const { secret } = await api.ok('POST', '/apps/managed/executor-tokens');
    async function manage(name, body, token = secret) {
      const headers = {
        'content-type': 'application/json',
        'xxl-job-appname': 'managed',
        'xxl-job-access-token': token,
      };
      return (
        await fetch(`${api.server.url}/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body) })
      ).json();
    }
    const job = {
      ...{ name: '对账', author: 'ops', alarmEmail: null, scheduleType: 'FIX_RATE', scheduleConf: 86_400 },
      ...{ executorHandler: 'check', executorRouteStrategy: 'FIRST', executorBlockStrategy: 'SERIAL_EXECUTION' },
    };
    const added = await manage('addJob', { ...job, jobGroup });
    expect(added).toMatchObject({ code: 200, success: true, data: expect.stringMatching(/^\d+$/) });
    const id = Number(added.data);
    const stored = () => api.ok('GET', '/apps/managed/jobs/check');
    await api.ok('PUT', '/apps/managed/jobs/next', { handler: 'next' });
    await api.ok('PUT', '/apps/managed/jobs/check', withChildren(await stored(), 'next'));
    expect(await manage('updateJob', { ...job, id, executorParam: 'all' })).toEqual(done);
    expect(await manage('startJob', { id })).toEqual(done);
    expect(await stored()).toMatchObject(withChildren({ description: '对账', param: 'all', enabled: true }, 'next'));
    for (const name of ['stopJob', 'triggerJob']) expect(await manage(name, { id })).toEqual(done);
    const day = (offset) => `${new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10)} 00:00:00`;
    const chart = await call('/chartInfo', { startDate: day(-1), endDate: day(1) });
    expect(chart.content).toMatchObject({ triggerCountRunningTotal: 1 });
    expect((await api.ok('GET', '/audit?app=managed')).items[0].actor).toBe('executor:managed');
    expect((await call('/joblog/getJobsByGroup', { jobGroup })).content).toHaveLength(2);

    expect(await manage('addJob', { ...job, jobGroup, glueType: 'GLUE_SHELL' })).toEqual(refusal('edit-scripts'));
    expect(await manage('removeJob', { id: other.id })).toEqual(refusal('no such job'));
    for (const token of [EXECUTOR_TOKEN, ''])
      expect(await manage('removeJob', { id }, token)).toEqual(refusal('login'));
    expect(await call('/jobinfo/remove', { id }, { authorization: `Bearer ${secret}` })).toEqual(refusal('login'));
    expect(await manage('removeJob', { id }, ADMIN_TOKEN)).toEqual(done);
  });

  const cron = '0 0 3 1 1 ? 2099';
  test.each([
    { steps: { a: { handler: 'a' }, b: { handler: 'b', needs: ['a'] } }, schedule: { cron } },
    { handler: 'a', template: 'date={{planned:yyyy-MM-dd}}', schedule: { delay: '9d' }, alerts: { failures: 3 } },
    { handler: 'a', schedule: { every: '1d', calendar: 'cn-workdays', zone: 'UTC' }, route: 'hash-param', shards: 4 },
    { http: { url: 'http://127.0.0.1/' }, misfire: 'all', timeout: '1500ms' },
  ])('an edit keeps what the form cannot say: %j', async (job) => {
    const { version, nextAt, updatedAt, ...before } = await api.ok('PUT', '/apps/kept/jobs/job', {
      ...job,
      enabled: false,
    });
    const row = (await call('/jobinfo/pageList', { length: 100 })).data.find(({ id }) => id === before.id);
    expect(await call('/jobinfo/update', { ...row, jobDesc: 'Edited', alarmEmail: 'a@example.com' })).toEqual(done);
    const alerts = { ...job.alerts, email: ['a@example.com'] };
    expect(await api.ok('GET', '/apps/kept/jobs/job')).toMatchObject({ ...before, description: 'Edited', alerts });
  });

  test.skipIf(!client)('xxl-admin-sh adds, edits, starts, runs and reads a job', async () => {
    const executor = await api.server.executor({ app: 'shell', handlers: { nightly: ({ param }) => param } });
    const { id } = await api.ok('GET', '/apps/shell');
    const HOME = await scratchFolder();
    const account = { username: 'admin', password: ADMIN_PASSWORD, clusters: { cn: api.server.url } };
    await mkdir(join(HOME, '.config'));
    await writeFile(join(HOME, '.config/xxl.json'), JSON.stringify({ credentials: { test: account } }));
    async function xxl(...lines: string[]) {
      const running = promisify(execFile)(join(client as string, 'bin/xxl'), {
        cwd: HOME,
        env: { HOME, COLUMNS: '250', TZ: 'Asia/Shanghai' },
      });
      running.child.stdin?.end([...lines, 'exit', ''].join('\n'));
      return (await running).stdout;
    }

    const output = await xxl(
      'group list',
      `job add --exec nightly --group ${id} --cron "0 0 4 * * ?" --title First`,
      `job update nightly --cron "${cron}" --title Second`,
      'job on nightly',
      'job list nightly',
      'job run nightly -p hello',
    );
    expect(output).toContain(executor.address);
    expect(output).toContain(cron);
    expect(await api.ok('GET', '/apps/shell/jobs/nightly')).toMatchObject({ description: 'Second', enabled: true });
    await expect.poll(() => api.server.runs({ app: 'shell', state: 'succeeded' })).toHaveLength(1);
    expect(await xxl('job log nightly', 'job off nightly')).toContain('hello');
    expect(await api.ok('GET', '/apps/shell/jobs/nightly')).toMatchObject({ enabled: false });
  });
});
