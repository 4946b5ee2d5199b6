import { setTimeout as sleep } from 'node:timers/promises';
import type { Forecast } from '../../store/insights/forecast.ts';

/** A caller waits this long for a new forecast, and then gets the last one. */
const PATIENCE_MS = 40;
/** A forecast is kept for this many times as long as it took, so that watching it costs a small share of a core. */
const KEPT_PER_WORK = 50;

/** Shares one forecast among all callers, and makes it only while somebody asks. */
export function forecaster(make: () => Promise<Forecast>): () => Promise<Forecast | null> {
  let latest: Forecast | null = null;
  let making: Promise<void> | null = null;
  let staleAt = 0;

  async function refresh(): Promise<void> {
    const started = performance.now();
    try {
      latest = await make();
      staleAt = performance.now() + (performance.now() - started) * KEPT_PER_WORK;
    } finally {
      making = null;
    }
  }

  return async () => {
    if (performance.now() >= staleAt) making ??= refresh();
    if (making) await Promise.race([making, sleep(PATIENCE_MS)]);
    return latest;
  };
}
