/** Real servers and executor processes. In a cluster, executors dial the node that does not own their app. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { Belfry, EXECUTOR_TOKEN } from './belfry.ts';
import { SERVER_KINDS } from './databases.ts';

export const TOPOLOGIES = ['sqlite', ...SERVER_KINDS.slice(-1)].map((kind) => [
  kind === 'sqlite' ? 'one node' : 'a cluster',
  kind,
]);
export const SHORT_LIMITS = { silence: 500, dialOutResultWait: 1500 };
const EXECUTOR_PROGRAM = join(import.meta.dirname, 'executor-program.mjs');

export async function startNodes(kind, limits) {
  const first = await Belfry.start({ kind, limits });
  return kind === 'sqlite' ? [first] : [first, await Belfry.start({ store: first.store, limits })];
}

/** Starts servers for the tests of a `describe`, and returns a function that gives each test an app of its own. */
export function useSite(kind, limits = {}) {
  let nodes = [];
  let apps = 0;
  beforeAll(async () => {
    nodes = await startNodes(kind, limits);
  });
  afterAll(() => Promise.all(nodes.map((node) => node.dispose())));
  return () => openApp(nodes, `app-${++apps}`);
}

export function startProgram(args, env) {
  const child = spawn(process.execPath, args, {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const events = [];
  createInterface({ input: child.stdout }).on('line', (line) => line.startsWith('{') && events.push(JSON.parse(line)));
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(() => child.kill('SIGKILL') && exited);
  const idsOf = (wanted) => events.filter(({ event }) => event === wanted).map(({ attemptId }) => attemptId);
  return { child, exited, idsOf };
}

export async function openApp(nodes, name) {
  const path = `/apps/${name}`;
  await nodes[0].ok('PUT', path, {});
  await expect.poll(async () => (await nodes[0].ok('GET', path)).node).not.toBeNull();
  const [{ node: ownerId }, { items }] = await Promise.all([nodes[0].ok('GET', path), nodes[0].ok('GET', '/nodes')]);
  const owner = nodes.find(({ pid }) => pid === items.find(({ id }) => id === ownerId)?.pid) ?? nodes[0];
  const holder = nodes.find((node) => node !== owner) ?? owner;
  let gates = 0;

  const app = {
    name,
    owner,
    holder,
    /** The node that the test itself calls. */
    api: owner,
    executors: async () => (await app.api.ok('GET', `${path}/executors`)).items,
    save: (job, spec) => app.api.ok('PUT', `${path}/jobs/${job}`, spec),
    start: async (job, body = {}) => (await app.api.ok('POST', `${path}/jobs/${job}/runs`, body)).id,
    runs: (job) => app.api.runs({ app: name, ...(job && { job }) }),
    runLike: (id, expected) => app.api.runLike(id, expected),
    log: (runId, attemptId = runId) =>
      app.api.call('GET', `/runs/${runId}/attempts/${attemptId}/log/download`).then(({ body }) => body),
    /** Saves a job, runs it, and waits for the run to look so. */
    async runOnce(spec, expected) {
      await app.save('once', spec);
      return app.runLike(await app.start('once'), expected);
    },
    /** A parameter for the handler `hold`, and the way to let it finish. */
    gate() {
      const param = join(owner.store.dataDir, `${name}-gate-${++gates}`);
      return { param, open: () => writeFileSync(param, '') };
    },
    async launch(args, { url = holder.url, env = {} } = {}) {
      const program = startProgram(args, {
        BELFRY_URL: url,
        BELFRY_APP: name,
        BELFRY_EXECUTOR_TOKEN: EXECUTOR_TOKEN,
        ...env,
      });
      const find = async () =>
        (await app.executors()).find(({ address }) => address.includes(`:${program.child.pid}:`));
      await expect.poll(find).toMatchObject({ health: 'reachable' });
      return { ...program, address: (await find()).address, shown: find };
    },
    executor: ({ url, ...options } = {}) => app.launch([EXECUTOR_PROGRAM, JSON.stringify(options)], { url }),
  };
  return app;
}
