/** How long jobs stay silent after each kind of failure. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Node } from '../../src/api/rest/schemas/server.ts';
import { until } from '../load/window.ts';
import type { ServerProcess } from './server-process.ts';
import type { Scene } from './shape.ts';

/** Each failure comes this long before the jobs are due. */
const AHEAD_MS = 100;
/** For the backlog to clear, and a node that has come back to settle. */
const REST_MS = 3000;
/** Longer than a lease. */
const OUTAGE_MS = 8000;

export async function timeTakeovers({ nodes, databaseServer, window, arrivals }: Scene): Promise<object> {
  async function untilNextDelivery(): Promise<number> {
    const [from, seen] = [Date.now(), arrivals.ids.size];
    while (arrivals.ids.size === seen) {
      if (Date.now() > window.end) throw new Error('The window ended before the failures did: raise --seconds.');
      await sleep(2);
    }
    return Date.now() - from;
  }

  const silentMs: Record<string, number> = {};
  await until(window.start + REST_MS);
  for (const signal of ['SIGTERM', 'SIGKILL', 'SIGSTOP'] as const) {
    const { items } = await nodes[0].call<{ items: Node[] }>('GET', '/nodes');
    const owner = nodes.find(({ pid }) => pid === items.find(({ apps }) => apps.length > 0)?.pid) as ServerProcess;
    await sleep(2000 - (Date.now() % 1000) - AHEAD_MS);
    owner.signal(signal);
    silentMs[signal] = await untilNextDelivery();
    if (signal === 'SIGSTOP') owner.signal('SIGCONT');
    else await owner.end('SIGTERM').then(() => owner.start());
    await sleep(REST_MS);
  }
  await databaseServer?.stop();
  await sleep(OUTAGE_MS);
  const resumed = untilNextDelivery().then(() => Date.now());
  const [backAt, resumedAt] = await Promise.all([databaseServer?.start().then(() => Date.now()), resumed]);
  // The database is asked only now and then whether it is back, so a node may notice first.
  return { silentMs, afterDatabaseMs: Math.max(0, resumedAt - (backAt ?? resumedAt)) };
}
