import { CompiledQuery } from 'kysely';
import type { Logger } from 'pino';
import type { Lane } from '../drivers/backend.ts';
import { Connection } from '../drivers/connection.ts';

/** A log larger than this is copied into the database, so that it can start over. */
export const LOG_BYTES = 32 * 2 ** 20;
/** Slow reads that overlap can keep the log from ever starting over. Past this size new ones wait for the old. */
const CROWDED_LOG_BYTES = 4 * LOG_BYTES;
const PAUSE_MS = 250;
const CHECKPOINT = CompiledQuery.raw('pragma wal_checkpoint(passive)');

interface CheckpointRow {
  busy: number;
  log: number;
  checkpointed: number;
}

/**
 * Keeps the write-ahead log short without stalling commits. A reader's thread copies the bulk of it while commits go
 * on. The log starts over only when all of it is copied, so the writer then copies the little that came meanwhile.
 */
export function checkpointer(
  lanes: { read: Lane; write: Lane },
  readers: number,
  log: Logger,
): (bytes: number) => void {
  let notBefore = 0;

  async function checkpoint(readersToHold: number): Promise<void> {
    const held: Connection[] = [];
    const copyOn = async (connection: Connection | undefined): Promise<CheckpointRow | undefined> =>
      (await connection?.executeQuery<CheckpointRow>(CHECKPOINT))?.rows[0];
    try {
      while (held.length < readersToHold) held.push(await Connection.borrow(lanes.read));
      await copyOn(held[0]);
      // Once more, for what came while the bulk was being synced.
      const copied = await copyOn(held[0]);
      if (copied?.busy || copied?.checkpointed !== copied?.log) return;
      held.push(await Connection.borrow(lanes.write));
      await copyOn(held.at(-1));
    } finally {
      for (const connection of held) await connection.release();
    }
  }

  return (bytes) => {
    if (bytes <= LOG_BYTES || performance.now() < notBefore) return;
    notBefore = Number.POSITIVE_INFINITY;
    void checkpoint(bytes > CROWDED_LOG_BYTES ? readers : 1)
      .catch((error) => log.debug({ err: error }, 'checkpoint put off'))
      .finally(() => {
        notBefore = performance.now() + PAUSE_MS;
      });
  };
}
