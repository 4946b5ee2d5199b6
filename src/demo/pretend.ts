import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../executor/src/index.ts';

/** Stands in for real work: waits a random time, and stops at once if the run is cancelled. */
export function work({ signal }: Run<unknown>, leastMs: number, mostMs: number): Promise<void> {
  return sleep(randomInt(leastMs, mostMs), undefined, { signal });
}

export function oneIn(times: number): boolean {
  return randomInt(times) === 0;
}
