import { setTimeout as sleep } from 'node:timers/promises';

/** A stretch of time in which each job fires `fires` times, so that every planned instant is known. In milliseconds. */
export interface Window {
  readonly start: number;
  readonly end: number;
  readonly every: number;
  readonly fires: number;
  /** Lateness and cost count from here. */
  readonly measuredFrom: number;
}

export interface WindowShape {
  readonly seconds: number;
  readonly every: number;
  readonly warmup: number;
}

export const until = (instant: number): Promise<void> => sleep(Math.max(0, instant - Date.now()));

/** The first that starts on a whole second at or after `earliest`. */
export function planWindow(earliest: number, { seconds, every, warmup }: WindowShape): Window {
  if (warmup >= seconds) throw new Error('--warmup must be shorter than --seconds.');
  const start = Math.ceil(earliest / 1000) * 1000;
  return {
    start,
    end: start + seconds * 1000,
    every: every * 1000,
    fires: seconds / every,
    measuredFrom: start + warmup * 1000,
  };
}
