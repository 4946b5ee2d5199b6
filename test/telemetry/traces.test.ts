import { expect, onTestFinished, test } from 'vitest';
import { Agent } from '../../executor/src/agent/agent.ts';
import { readAgentOptions } from '../../executor/src/agent/command-line.ts';
import { Executor } from '../../executor/src/index.ts';
import { httpReceiver } from '../alerts/receivers.ts';
import { Belfry, EXECUTOR_TOKEN } from '../support/belfry.ts';

/** A server that reports to a collector, and an executor whose handler returns the trace context that it was given. */
async function start(env: Record<string, string>) {
  const collector = await httpReceiver(() => ({ body: {} }));
  const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: '100', ...env };
  const belfry = await Belfry.start({ env: otel });
  const executor = new Executor({ app: 'shop', url: belfry.url, token: EXECUTOR_TOKEN });
  executor.handle('echo', ({ traceparent, param, attempt }) => {
    if (attempt <= Number(param)) throw new Error('not yet');
    return traceparent ?? 'none';
  });
  await executor.start();
  onTestFinished(() =>
    executor
      .stop()
      .then(() => belfry.dispose())
      .then(collector.close),
  );
  async function run(app: string, spec: object) {
    await belfry.ok('PUT', `/apps/${app}/jobs/work`, spec);
    return belfry.runLike((await belfry.ok('POST', `/apps/${app}/jobs/work/runs`)).id, { state: 'succeeded' });
  }
  const exported = () => collector.requests.flatMap(({ body }) => body.resourceSpans);
  const spans = () => exported().flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));
  return { belfry, collector, run, exported, spans };
}

const JSON_PROTOCOL = { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
const contextOf = ({ traceId, spanId }) => `00-${traceId}-${spanId}-01`;

test('one trace goes through steps, attempts and a restart, and on into the handler', async () => {
  const { belfry, run, exported, spans } = await start({ ...JSON_PROTOCOL, OTEL_SERVICE_NAME: 'scheduler' });
  await belfry.ok('PUT', '/apps/shop/jobs/inner', { steps: { deep: { handler: 'echo' } } });
  const first = { handler: 'echo', param: '1', retry: { times: 1, delay: '3s' } };
  const running = run('shop', { steps: { first, second: { job: 'inner', needs: ['first'] } } });
  running.catch(() => {});
  await expect.poll(spans).not.toEqual([]);
  await belfry.stop();
  await belfry.start();
  await expect.poll(spans, { timeout: 40_000 }).toHaveLength(7);

  const pathOf = (span) =>
    span ? `${pathOf(spans().find(({ spanId }) => spanId === span.parentSpanId))} > ${span.name}` : '';
  expect(spans().map(pathOf).sort()).toEqual([
    ' > run shop/work',
    ' > run shop/work > run shop/inner',
    ' > run shop/work > run shop/inner > step deep',
    ' > run shop/work > run shop/inner > step deep > attempt',
    ' > run shop/work > step first',
    ' > run shop/work > step first > attempt',
    ' > run shop/work > step first > attempt',
  ]);
  expect(new Set(spans().map(({ traceId }) => traceId)).size).toBe(1);
  const [failed, ...succeeded] = spans().filter(({ name }) => name === 'attempt');
  expect(failed.status).toEqual({ code: 2, message: expect.stringContaining('not yet') });
  const { items: steps } = await belfry.ok('GET', `/runs/${(await running).id}/steps`);
  expect(steps.map(({ output }) => output)).toEqual(succeeded.map(contextOf));
  expect(exported()[0].resource.attributes).toContainEqual({
    key: 'service.name',
    value: { stringValue: 'scheduler' },
  });
});

test("it goes on into an HTTP job's header and a script's environment", async () => {
  const { belfry, run, spans } = await start(JSON_PROTOCOL);
  const site = await httpReceiver();
  const flags = ['--url', belfry.url, '--app', 'ops', '--scripts', 'shell', '--allow-hosts', new URL(site.url).host];
  const agent = new Agent(readAgentOptions(flags, { PATH: process.env.PATH, BELFRY_EXECUTOR_TOKEN: EXECUTOR_TOKEN }));
  await agent.start();
  onTestFinished(() => agent.stop().then(site.close));
  await run('ops', { http: { url: site.url } });
  const { id } = await run('ops', { script: { language: 'shell', source: 'echo "$TRACEPARENT"' } });
  await expect.poll(spans).toHaveLength(4);
  const [ofRequest, ofScript] = spans().filter(({ name }) => name === 'attempt');
  expect(site.requests[0].headers.traceparent).toBe(contextOf(ofRequest));
  await expect.poll(() => belfry.ok('GET', `/runs/${id}/attempts/${id}/log/download`)).toContain(contextOf(ofScript));
});

test('protobuf is the default, and spans are flushed on a stop', async () => {
  const { belfry, collector, run } = await start({
    OTEL_EXPORTER_OTLP_HEADERS: 'team=pay',
    OTEL_BSP_SCHEDULE_DELAY: '600000',
  });
  const { attempts } = await run('shop', { handler: 'echo' });
  await belfry.stop();
  const [{ url, headers, raw }] = collector.requests;
  expect(url.pathname).toBe('/v1/traces');
  expect(headers).toMatchObject({ 'content-type': 'application/x-protobuf', team: 'pay' });
  expect(raw.toString('hex')).toContain(attempts[0].message.split('-')[1]);
});

test.each([
  [{ OTEL_TRACES_SAMPLER: 'always_off' }, /^00-.*-00$/],
  [{ OTEL_SDK_DISABLED: 'true' }, /^none$/],
])('with %o nothing is exported', async (env, context) => {
  const { belfry, collector, run } = await start(env);
  expect((await run('shop', { handler: 'echo' })).attempts[0].message).toMatch(context);
  await belfry.stop();
  expect(collector.requests).toEqual([]);
});
