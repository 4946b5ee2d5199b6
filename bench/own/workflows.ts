/** Cases that time manual runs and workflows, on dial-out executors that live in the benchmark's own process. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Executor, type Handler } from '../../executor/src/index.ts';
import { usageOf } from '../load/usage.ts';
import { type InstallationOptions, withInstallation } from './installation.ts';
import { EXECUTOR_TOKEN, type ServerProcess } from './server-process.ts';

const APP = 'workflows';
const CHAIN = { steps: 100, runs: 6 };
const MAP = { items: 100_000, executors: 2, neighbours: 100 };
const MANUAL = { runs: 300, warmup: 50 };
const PATIENCE_MS = 180_000;

type Figures = { exact: boolean } & Record<string, unknown>;

/** For `map`, `jobs` is the number of items. */
type Measure = (node: ServerProcess, given: { jobs?: number }) => Promise<Figures>;

export const WORKFLOW_CASES: Record<string, { about: string; measure: Measure }> = {
  'manual-run': { about: 'from the call that asks for a run to its handler', measure: timeManualRuns },
  'workflow-step': { about: "from one step's result to the next step's delivery", measure: timeSteps },
  map: { about: '100,000 items on dial-out executors, beside 100 jobs that fire each second', measure: timeMap },
};

export function runWorkflowCase(name: string, options: InstallationOptions & { jobs?: number }): Promise<Figures> {
  return withInstallation(options, async ({ nodes: [node] }) => {
    await node.start();
    return (WORKFLOW_CASES[name] as { measure: Measure }).measure(node, options);
  });
}

async function connect(node: ServerProcess, handlers: Record<string, Handler>): Promise<Executor> {
  const logger = { info() {}, warn: console.error, error: console.error };
  const executor = new Executor({ app: APP, url: node.url, token: EXECUTOR_TOKEN, logger }).register(handlers);
  await executor.start();
  return executor;
}

/** Resolves to whether it succeeded. */
async function runToEnd(node: ServerProcess, job: string): Promise<boolean> {
  const { id } = await node.call<{ id: number }>('POST', `/apps/${APP}/jobs/${job}/runs`, {});
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const { state, endedAt } = await node.call<{ state: string; endedAt: string | null }>('GET', `/runs/${id}`);
    if (endedAt) return state === 'succeeded';
  }
  return false;
}

function spreadOf(samples: number[]): Record<'p50' | 'p99' | 'max', number> {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number): number => Number(sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1));
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}

async function timeManualRuns(node: ServerProcess): Promise<Figures> {
  const starts: number[] = [];
  const executor = await connect(node, { ok: () => void starts.push(performance.now()) });
  await node.call('PUT', `/apps/${APP}/jobs/manual`, { handler: 'ok' });
  const asked: number[] = [];
  while (asked.length < MANUAL.runs) {
    asked.push(performance.now());
    await node.call('POST', `/apps/${APP}/jobs/manual/runs`, {});
    await sleep(20);
  }
  await sleep(500);
  await executor.stop();
  const waits = starts.map((at, place) => at - (asked[place] as number)).slice(MANUAL.warmup);
  return { exact: starts.length === asked.length, samples: waits.length, reachedMs: spreadOf(waits) };
}

/** As the executor sees it: from a handler's return to the next one's start. The first run only warms up. */
async function timeSteps(node: ServerProcess): Promise<Figures> {
  const starts: number[] = [];
  const executor = await connect(node, { step: () => void starts.push(performance.now()) });
  const steps = Array.from({ length: CHAIN.steps }, (_, n) => [
    `s${n}`,
    { handler: 'step', needs: n ? [`s${n - 1}`] : [] },
  ]);
  await node.call('PUT', `/apps/${APP}/jobs/chain`, { steps: Object.fromEntries(steps) });
  const gaps: number[] = [];
  let exact = true;
  for (let run = 0; run < CHAIN.runs; run++) {
    exact = (await runToEnd(node, 'chain')) && starts.length === CHAIN.steps && exact;
    const times = starts.splice(0);
    if (run > 0) gaps.push(...times.slice(1).map((at, before) => at - (times[before] as number)));
  }
  await executor.stop();
  return { exact, samples: gaps.length, stepMs: spreadOf(gaps) };
}

async function timeMap(node: ServerProcess, { jobs: items = MAP.items }: { jobs?: number }): Promise<Figures> {
  const seen = new Uint8Array(items);
  const lateness: number[] = [];
  const marks = { listed: 0, reduced: 0, inOrder: false };
  const handlers: Record<string, Handler> = {
    tick: ({ plannedAt }) => void lateness.push(Date.now() - plannedAt.getTime()),
    list() {
      marks.listed = performance.now();
      return [...seen.keys()];
    },
    map({ shard, param }) {
      seen[shard] = (seen[shard] ?? 0) + 1;
      return 2 * Number(param);
    },
    reduce({ param }) {
      marks.reduced = performance.now();
      const results: number[] = JSON.parse(param);
      marks.inOrder = results.length === items && results.every((result, item) => result === 2 * item);
    },
  };
  const executors = await Promise.all(Array.from({ length: MAP.executors }, () => connect(node, handlers)));
  for (let job = 0; job < MAP.neighbours; job++) {
    await node.call('PUT', `/apps/${APP}/jobs/tick-${job}`, { handler: 'tick', schedule: { cron: '* * * * * ?' } });
  }
  await node.call('PUT', `/apps/${APP}/jobs/map`, {
    steps: {
      list: { handler: 'list' },
      map: { handler: 'map', each: 'list' },
      reduce: { handler: 'reduce', needs: ['map'], template: '{{steps.map.output}}' },
    },
  });
  await sleep(4000);
  const before = lateness.splice(0).slice(-2 * MAP.neighbours);
  const cpuMs = (): number => usageOf(node.pid)?.cpuMs ?? Number.NaN;
  const cpuBefore = cpuMs();
  const succeeded = await runToEnd(node, 'map');
  const serverCpuMs = Math.round(cpuMs() - cpuBefore);
  // Runs that the map held up arrive after it.
  await sleep(1000);
  const beside = lateness.splice(0);
  await node.call('POST', `/apps/${APP}/pause`, {});
  await Promise.all(executors.map((executor) => executor.stop()));
  return {
    exact: succeeded && marks.inOrder && seen.every((times) => times === 1),
    items,
    mapMs: Math.round(marks.reduced - marks.listed),
    serverCpuMs,
    lateMsBefore: spreadOf(before),
    lateMs: spreadOf(beside),
  };
}
