import type { Logger } from 'pino';
import type { Database } from '../store/database.ts';
import { removeUndeliverableMail } from '../store/mailbox.ts';
import { removeExpired } from '../store/retention.ts';
import type { Clock } from './clock.ts';
import { Duty } from './duty.ts';

const EVERY_MS = 10_000;

export interface UpkeepContext {
  readonly database: Database;
  readonly clock: Clock;
  readonly log: Logger;
  /** 0 keeps history for ever. */
  readonly retentionMs: number;
  isMyTurn(): boolean;
}

/** Starts removing what is no longer needed, and returns the way to stop. */
export function startUpkeep({ database, clock, log, retentionMs, isMyTurn }: UpkeepContext): () => Promise<void> {
  const stopping = new AbortController();
  const every = retentionMs > 0 ? Math.max(1000, Math.min(EVERY_MS, retentionMs / 2)) : EVERY_MS;
  const duty = new Duty('remove expired history', log, async () => {
    if (!isMyTurn()) return every;
    await removeUndeliverableMail(database);
    // A clock that has jumped ahead must not expire anything early.
    const now = clock.now() - Math.max(0, clock.jumpedMs);
    if (retentionMs > 0) await removeExpired(database, now - retentionMs, stopping.signal);
    return every;
  });
  const start = setTimeout(() => duty.wake(), every);
  return () => {
    clearTimeout(start);
    stopping.abort();
    return duty.stop();
  };
}
