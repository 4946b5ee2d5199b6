import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useApi } from '../support/api-fixture.ts';
import { BIN } from '../support/belfry.ts';
import { environmentFor } from './command-line.ts';

describe('belfry mcp', () => {
  const api = useApi('sqlite');

  async function connect(flags: string[] = [], env = {}) {
    const client = new Client({ name: 'test', version: '1' });
    const program = { command: process.execPath, args: [BIN, 'mcp', ...flags] };
    await client.connect(new StdioClientTransport({ ...program, env: environmentFor(api.server.url, env) }));
    onTestFinished(() => client.close());
    const call = (name: string, input = {}) => client.callTool({ name, arguments: input });
    const read = async (name: string, input = {}) => {
      const { content, isError } = await call(name, input);
      expect(isError, content[0].text).toBeFalsy();
      return JSON.parse(content[0].text);
    };
    return { client, call, read };
  }

  test('an assistant finds a failing job and reads why, and is offered no change', async () => {
    const pay = ({ log }) => {
      for (let line = 0; line < 500; line++) log(`order ${line} ${'.'.repeat(50)}`);
      throw new Error('the bank said no');
    };
    await api.server.executor({ app: 'pay', handlers: { pay } });
    await api.ok('PUT', '/apps/pay/jobs/settle', { handler: 'pay', param: 'password=s3cret' });
    await api.runReaches((await api.ok('POST', '/apps/pay/jobs/settle/runs')).id, 'failed');
    const { client, call, read } = await connect();

    const { run } = (await read('find_problems')).failing.examples[0];
    expect(run).toMatchObject({ app: 'pay', job: 'settle' });
    const details = [await read('get_run', { run: run.id }), await read('get_job', { app: 'pay', job: 'settle' })];
    expect(details[0].attempts[0].message).toContain('the bank said no');
    expect(JSON.stringify(details)).not.toContain('s3cret');
    expect(await read('read_log', { run: run.id })).toMatchObject({
      startIsLeftOut: true,
      text: expect.stringContaining('order 499'),
    });
    const start = await read('read_log', { run: run.id, fromLine: 1 });
    const lastOrder = Number([...start.text.matchAll(/order (\d+)/g)].at(-1)[1]);
    expect((await read('read_log', { run: run.id, fromLine: start.nextLine })).text).toMatch(
      new RegExp(`^.*order ${lastOrder + 1} `),
    );
    expect((await read('read_log', { run: run.id, search: 'order 77 ' })).matches).toHaveLength(1);
    expect((await read('list_runs', { state: ['failed'] })).items).toHaveLength(1);
    expect((await read('list_jobs', { text: 'sett' })).items).toHaveLength(1);
    expect((await read('list_executors', { app: 'pay' })).items).toMatchObject([{ health: 'reachable' }]);
    expect((await read('preview_schedule', { schedule: { cron: '@daily' } })).fires).toHaveLength(5);

    expect((await client.listTools()).tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
    await expect(call('pause_job', { app: 'pay', job: 'settle', reason: 'r' })).rejects.toThrow('not found');
  });

  test('a miss is explained', async () => {
    const job = { app: 'miss', job: 'daily' };
    const [saved, day] = [
      await api.ok('PUT', '/apps/miss/jobs/daily', {
        handler: 'h',
        misfire: 'skip',
        schedule: { cron: '0 0 2 * * ?' },
      }),
      86_400_000,
    ];
    const first = Date.parse(saved.nextAt);
    await api.server.stop();
    api.server.clockOffset = first + 2.5 * day - Date.now();
    await api.server.start();
    await expect.poll(() => api.server.runs({ app: 'miss', state: 'missed' })).toHaveLength(1);
    const { read } = await connect();
    const explain = async (at: number) =>
      (await read('explain_miss', { ...job, at: new Date(at).toISOString() })).explanation;
    expect(await explain(first + day)).toMatch(/stretch of 3 instants.*missed.*after its grace/);
    expect(await explain(first - 2 * day)).toContain('did not exist yet');
    expect(await explain(first + 2.25 * day)).toContain('Nothing was planned then');
  });

  test("a change needs the flag and the token's right, and is audited with its reason", async () => {
    await api.ok('PUT', '/apps/steer/jobs/work', { handler: 'h' });
    const input = { app: 'steer', job: 'work', reason: 'it charges twice' };
    const { authorization } = await api.tokenOfUser({ steer: 'viewer' });
    const viewer = await connect(['--allow-changes'], { BELFRY_TOKEN: authorization.slice('Bearer '.length) });
    expect(await viewer.call('pause_job', input)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('missing-right') }],
    });

    const admin = await connect(['--allow-changes']);
    expect(await admin.read('pause_job', input)).toMatchObject({ paused: true });
    expect((await api.ok('GET', '/audit?action=job.pause')).items).toMatchObject([
      { reason: 'Through MCP: it charges twice' },
    ]);
    const { id } = await admin.read('run_job', input);
    expect(await admin.read('cancel_run', { run: id, reason: 'r' })).toMatchObject({ state: 'cancelled' });
  });
});
