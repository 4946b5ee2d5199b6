import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseLogger } from 'pino';
import type { Zone } from '../../schedule/zone.ts';
import type { Database } from '../database.ts';
import { backlog, rollUp } from './roll-up.ts';

const SHORTEST_REST_MS = 3000;
const LONGEST_REST_MS = 60_000;
/** A busy server rests longer, since a longer pass sums more runs into each row that it writes. */
const BUSY_RUNS = 5000;
const REST_PER_WORK = 20;
/** While it catches up, it takes at most a fifth of one core. */
const REST_PER_WORK_BEHIND = 4;

/** Keeps the roll-ups up to date until the function that it returns is called. */
export function keepRollingUp(database: Database, zone: Zone, log: Pick<BaseLogger, 'warn'>): () => Promise<void> {
  const stop = new AbortController();

  let passedAt = performance.now();
  let behind = false;

  async function pass(): Promise<void> {
    const mayWait = !behind && performance.now() - passedAt < LONGEST_REST_MS;
    if (mayWait && (await backlog(database.read, BUSY_RUNS)) === BUSY_RUNS) return;
    behind = await rollUp(database, zone);
    passedAt = performance.now();
  }

  async function loop(): Promise<void> {
    while (!stop.signal.aborted) {
      const started = performance.now();
      await pass().catch((error: Error) => {
        log.warn({ cause: error.message }, 'the charts could not be brought up to date; trying again');
        behind = false;
      });
      const worked = performance.now() - started;
      const rest = behind ? worked * REST_PER_WORK_BEHIND : Math.max(worked * REST_PER_WORK, SHORTEST_REST_MS);
      await sleep(Math.min(rest, LONGEST_REST_MS), undefined, { signal: stop.signal }).catch(() => {});
    }
  }

  const ended = loop();
  return () => {
    stop.abort();
    return ended;
  };
}
