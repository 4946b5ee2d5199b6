import { setTimeout as sleep } from 'node:timers/promises';
import type { Arrivals, Verdict } from './arrivals.ts';
import type { Executor } from './executor.ts';
import { type Usage, usageOf } from './usage.ts';
import { until, type Window } from './window.ts';

/** Samples are taken this long before a second begins, so that they enclose whole seconds' work. */
const AHEAD_MS = 50;
/** How long to go on listening for deliveries that should not come. */
const STRAGGLERS_MS = 1500;

interface Cost extends Omit<Usage, 'cpuMs'> {
  cpuPercent: number;
  cpuUsPerRun: number | null;
}

export interface Observation extends Verdict {
  /** Every run arrived once, not early, and its result was taken. */
  exact: boolean;
  /** Exact, with 99% of runs under a second late. */
  sustained: boolean;
  /** Here and in `cpuUsPerRun`, each shard and each retry counts as a run. */
  runsPerSecond: number;
  unreported: number;
  pipelined: number;
  processes: (Cost | null)[];
  loadTool: Cost | null;
}

export interface Subject {
  readonly window: Window;
  readonly arrivals: Arrivals;
  readonly executors: readonly Executor[];
  readonly pids: readonly number[];
  /** How long after the window stragglers may take. */
  readonly drainMs: number;
  /** What goes on beside the load. The drain starts when it is over. */
  readonly alongside?: Promise<unknown>;
}

/** Watches a window pass, from outside the server: the runs delivered, their lateness, and what they cost. */
export async function observe({
  window,
  arrivals,
  executors,
  pids,
  drainMs,
  alongside,
}: Subject): Promise<Observation> {
  const total = (count: 'unreported' | 'pipelined'): number => executors.reduce((sum, each) => sum + each[count], 0);
  const sample = (): { at: number; runs: number; usage: (Usage | null)[] } => ({
    at: Date.now(),
    runs: arrivals.ids.size,
    usage: [...pids.map((pid) => usageOf(pid)), usageOf(process.pid, { withChildren: false })],
  });
  const [before, atEnd] = await Promise.all([
    until(window.measuredFrom - AHEAD_MS).then(sample),
    until(window.end - AHEAD_MS).then(sample),
    alongside,
  ]);
  const deadline = Date.now() + drainMs;
  while (Date.now() < deadline && (arrivals.ids.size < arrivals.expected || total('unreported') > 0)) await sleep(20);
  // A burst is measured until its last result, however far past its window that is.
  const after = window.fires === 1 ? sample() : atEnd;
  await sleep(STRAGGLERS_MS);

  const runs = after.runs - before.runs;
  const elapsedMs = after.at - before.at;
  const costs = after.usage.map((usage, place): Cost | null => {
    const earlier = before.usage[place];
    if (!usage || !earlier) return null;
    const { cpuMs, ...memory } = usage;
    const spentMs = cpuMs - earlier.cpuMs;
    const cpuUsPerRun = runs > 0 ? Math.round((1000 * spentMs) / runs) : null;
    return { cpuPercent: Math.round((1000 * spentMs) / elapsedMs) / 10, cpuUsPerRun, ...memory };
  });
  const verdict = arrivals.judge();
  const wrong = { unreported: total('unreported'), pipelined: total('pipelined') };
  const exact = [verdict.missing, verdict.extra, verdict.early, verdict.repeated, ...Object.values(wrong)].every(
    (count) => count === 0,
  );
  return {
    exact,
    sustained: exact && (verdict.lateMs.p99 ?? 0) < 1000,
    runsPerSecond: Math.round((1000 * runs) / elapsedMs),
    ...verdict,
    ...wrong,
    processes: costs.slice(0, -1),
    loadTool: costs.at(-1) ?? null,
  };
}
