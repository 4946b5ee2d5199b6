import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseLogger } from 'pino';
import type { Zone } from '../../schedule/zone.ts';
import type { Database } from '../database.ts';
import { rollUp } from './roll-up.ts';

const SHORTEST_REST_MS = 3000;
const LONGEST_REST_MS = 60_000;
/** A busy server rests longer, since a longer pass sums more runs into each row that it writes. */
const REST_PER_WORK = 20;

/** Keeps the roll-ups up to date until the function that it returns is called. */
export function keepRollingUp(database: Database, zone: Zone, log: Pick<BaseLogger, 'warn'>): () => Promise<void> {
  const stop = new AbortController();

  async function loop(): Promise<void> {
    while (!stop.signal.aborted) {
      const started = performance.now();
      const behind = await rollUp(database, zone).catch((error: Error) => {
        log.warn({ cause: error.message }, 'the charts could not be brought up to date; trying again');
        return false;
      });
      const worked = performance.now() - started;
      const rest = behind ? worked : Math.min(Math.max(worked * REST_PER_WORK, SHORTEST_REST_MS), LONGEST_REST_MS);
      await sleep(rest, undefined, { signal: stop.signal }).catch(() => {});
    }
  }

  const ended = loop();
  return () => {
    stop.abort();
    return ended;
  };
}
