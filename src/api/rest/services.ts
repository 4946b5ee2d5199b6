import type { Access } from '../../access/access.ts';
import type { Scheduler } from '../../node/scheduler.ts';
import type { Database } from '../../store/database.ts';

/** What routes stand on: they read from the database, and make every change through the scheduler. */
export interface Services {
  readonly scheduler: Scheduler;
  readonly database: Database;
  readonly access: Access;
}
