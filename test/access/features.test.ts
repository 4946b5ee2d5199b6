/** What the walk over the route table cannot see: rights, leaks and limits that depend on what a request says. */
import { beforeAll, expect, test } from 'vitest';
import { problem, useApi, withChildren } from '../support/api-fixture.ts';
import { EXECUTOR_TOKEN } from '../support/belfry.ts';

const SCRIPT = { script: { language: 'shell', source: 'echo hello' } };
const WORK = { handler: 'work' };

const api = useApi('sqlite');
let editor: Record<string, string>;

beforeAll(async () => {
  for (const app of ['pay', 'shop', 'vault']) await api.ok('PUT', `/apps/${app}`);
  editor = await api.tokenOfUser({ pay: 'editor', shop: 'operator' });
});

async function post(path: string, body: unknown, headers = editor) {
  const init = { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } };
  return (await fetch(api.server.url + path, { ...init, body: JSON.stringify(body) })).json();
}

test('a cycle is refused without the names of the apps that it passes through', async () => {
  await api.ok('PUT', '/apps/pay/jobs/first', WORK);
  await api.ok('PUT', '/apps/vault/jobs/hidden', withChildren(WORK, 'pay/first'));
  await api.ok('PUT', '/apps/shop/jobs/second', withChildren(WORK, 'vault/hidden'));
  const answer = await api.call('PUT', '/apps/pay/jobs/first', withChildren(WORK, 'shop/second'), editor);
  expect(answer.body.detail).toContain('first → shop/second → … → first');
});

test.each([
  ['script', SCRIPT, 403],
  ['script-step', { steps: { a: SCRIPT } }, 403],
  ['child', withChildren(WORK, 'vault/open'), 404],
  ['step', { steps: { a: { job: 'vault/open' } } }, 404],
])('restoring a job with a %s needs the rights that creating it does', async (name, job, status) => {
  const path = `/apps/pay/jobs/${name}`;
  await api.ok('PUT', '/apps/vault/jobs/open', WORK);
  expect((await api.call('PUT', path, job, editor)).status).toBe(status);
  await api.ok('PUT', path, job);
  await api.ok('DELETE', path);
  expect((await api.call('POST', `${path}/restore`, undefined, editor)).status).toBe(status);
  expect((await api.call('GET', path)).status).toBe(404);
  await api.ok('POST', `${path}/restore`);
});

test('credentials that were typed into a job stay out of the audit trail', async () => {
  const http = { url: 'https://shop.example.com/tick?token=hunter1', headers: { authorization: 'Bearer hunter2' } };
  await api.ok('PUT', '/apps/pay/jobs/typed', { http });
  await api.ok('PUT', '/apps/pay/jobs/typed', { steps: { a: { ...WORK, param: 'day=1&password=hunter3' } } });
  const entries = JSON.stringify(await api.all('/audit?target=typed'));
  expect(entries).toContain('day=1');
  expect(entries).not.toContain('hunter');
});

test("the removal of an app's history is audited before the app goes", async () => {
  await api.ok('PUT', '/apps/gone/jobs/work', WORK);
  const { id } = await api.ok('POST', '/apps/gone/jobs/work/runs');
  await api.ok('DELETE', '/apps/gone/jobs/work');
  await api.runReaches(id, 'skipped');
  await api.ok('DELETE', '/apps/gone');
  const { items } = await api.ok('GET', '/audit?action=app&limit=2');
  expect(items).toMatchObject([{ action: 'app.delete' }, { action: 'app.purge' }]);
});

test("XXL-JOB's forms refuse long texts and lists before looking into them", async () => {
  const form = { jobGroup: 1, executorRouteStrategy: 'FIRST', executorBlockStrategy: 'SERIAL_EXECUTION' };
  const refusal = async (body: unknown) => (await post('/jobinfo/add', body)).msg;
  expect(await refusal({ ...form, childJobId: '1,'.repeat(200_000) })).toMatch(/^childJobId: .*characters$/);
  expect(await refusal({ ...form, childJobId: 'x,'.repeat(1001) })).toBe('childJobId: may list at most 1000');
  expect(await refusal({ ...form, alarmEmail: 'x,'.repeat(10_000) })).toMatch(/^alarmEmail: .*characters$/);
  expect(await refusal('a string')).toBe('The body must be a JSON object.');
});

test('a diff counts its jobs, and the values in each, before validating them', async () => {
  const diff = (files: unknown[]) => api.call('POST', '/diff', { files }, editor);
  const many = (count: number) => new Array(count).fill(0);
  expect(await diff(many(20_001))).toEqual(problem(413, 'too-large'));
  expect(await diff([{ app: 'pay', jobs: many(20_001) }])).toEqual(problem(413, 'too-large'));
  const { body } = await diff([{ app: 'pay', jobs: [{ name: 'wide', spec: { ...WORK, tags: many(50_000) } }] }]);
  expect(body.faults).toMatchObject([{ job: 'wide', code: 'too-large' }]);
});

test('a batch of results is counted before it is parsed', async () => {
  const report = (count: number) =>
    post('/api/callback', new Array(count).fill(0), { 'xxl-job-access-token': EXECUTOR_TOKEN });
  expect(await report(2_000_001)).toMatchObject({ code: 500, msg: expect.stringContaining('JSON values') });
  expect(await report(100_000)).toMatchObject({ code: 200 });
});
