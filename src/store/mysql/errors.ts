import type { QueryError } from 'mysql2';
import { StoreError } from '../database.ts';
import { ServerIsReadOnly } from '../drivers/server-backend.ts';
import { Unanswered } from '../drivers/session.ts';

const DUPLICATE = 1062;
const OVERFLOW = 1690;
const READ_ONLY = [1290, 1836];
/** Shutdown, a killed or idle session, network faults, and failures within COMMIT itself. */
const CUT_SHORT = [1053, 1152, 1158, 1159, 1160, 1161, 1180, 1317, 1927, 3100, 3101, 4031];
/** A full disk or table, I/O errors, lack of memory, a cluster not ready, lock waits, deadlocks and time-outs. */
const PASSING = [3, 1021, 1026, 1030, 1037, 1041, 1047, 1114, 1205, 1206, 1213, 1637, 1969, 3024, 3572];

export function toStoreError(error: QueryError, sql: string): StoreError {
  const { errno = 0, message } = error;
  // The driver's error holds the whole statement, with users' values, which should not reach the log.
  const cause = { errno, code: error.code };
  if (error.fatal || !error.sqlState || CUT_SHORT.includes(errno)) {
    return new Unanswered(`The connection to the database was lost: ${message}`, cause);
  }
  if (READ_ONLY.includes(errno)) return new ServerIsReadOnly(cause);
  // See keyGuard in bulk-sql.ts.
  if (errno === OVERFLOW && sql.includes(' on duplicate key update ')) {
    return new StoreError('duplicate', 'A row with another key has the same unique values', { cause });
  }
  if (errno === DUPLICATE) return new StoreError('duplicate', message, { cause });
  return new StoreError(PASSING.includes(errno) ? 'unavailable' : 'rejected', message, { cause });
}
