/** Makes a `Database` of a backend's lanes. */
import { type Driver, type Insertable, Kysely, sql } from 'kysely';
import type { Database, Write } from '../database.ts';
import type { Tables } from '../tables.ts';
import type { Backend, Lane } from './backend.ts';
import { statementsFor } from './bulk.ts';
import { Connection } from './connection.ts';

export function kyselyOn(lane: Lane): Kysely<Tables> {
  const driver: Driver = {
    init: async () => {},
    destroy: async () => {},
    acquireConnection: () => Connection.borrow(lane),
    releaseConnection: (connection: Connection) => connection.release(),
    beginTransaction: (connection: Connection) => connection.begin(),
    commitTransaction: (connection: Connection) => connection.commit(),
    rollbackTransaction: (connection: Connection) => connection.rollback(),
  };
  return new Kysely({ dialect: { ...lane.dialect, createDriver: () => driver } });
}

async function commitOn(lane: Lane, writes: readonly Write[]): Promise<void> {
  const statements = writes.flatMap((write) => statementsFor(write, lane.dialect.bulk));
  if (statements.length === 0) return;
  const connection = await Connection.borrow(lane);
  try {
    await connection.transact(statements);
  } finally {
    await connection.release();
  }
}

async function insertReturningId<T extends keyof Tables>(
  db: Kysely<Tables>,
  table: T,
  values: Insertable<Tables[T]>,
): Promise<number> {
  const insert = db.insertInto(table).values(values);
  if (!db.getExecutor().adapter.supportsReturning) return Number((await insert.executeTakeFirstOrThrow()).insertId);
  const row = await insert.returning(sql<number>`id`.as('id')).executeTakeFirstOrThrow();
  return (row as { id: number }).id;
}

export function databaseOn({ lanes, close }: Backend): Database {
  const { dialect } = lanes.write;
  let closing: Promise<void> | undefined;
  return {
    kind: dialect.kind,
    read: kyselyOn(lanes.read),
    lookup: kyselyOn(lanes.lookup),
    write: kyselyOn(lanes.write),
    lease: kyselyOn(lanes.lease),
    clock: dialect.clock,
    insertReturningId,
    commit: (writes) => commitOn(lanes.commit, writes),
    close: () => {
      closing ??= close();
      return closing;
    },
  };
}
