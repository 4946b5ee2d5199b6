// A real database with XXL-JOB's tables, and a stand-in for its scheduler that claims fires ahead as that does.
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { pino } from 'pino';
import type { Backend } from '../../src/store/drivers/backend.ts';
import { kyselyOn } from '../../src/store/drivers/lanes.ts';
import { openBackend } from '../../src/store/open.ts';
import type { ServerKind } from '../support/database-programs.ts';
import { scratchDatabase } from '../support/databases.ts';
import { insert } from './fixtures.ts';

const LOOK_AHEAD_MS = 1500;

const texts = (names: string) =>
  names
    .split(' ')
    .map((name) => `${name} text`)
    .join(', ');
const numbers = (names: string) =>
  names
    .split(' ')
    .map((name) => `${name} bigint not null default 0`)
    .join(', ');

function tables(kind: ServerKind) {
  const [id, time] = kind === 'postgres' ? ['id bigserial primary key', 'timestamp'] : ['id serial', 'datetime'];
  return {
    group: `${id}, ${texts('app_name title address_list')}, ${numbers('address_type')}, update_time ${time}`,
    info: `${id}, ${numbers('job_group executor_timeout executor_fail_retry_count trigger_status trigger_last_time trigger_next_time')},
      ${texts('job_desc author alarm_email schedule_type schedule_conf misfire_strategy executor_route_strategy executor_handler')},
      ${texts('executor_param executor_block_strategy glue_type glue_source glue_remark child_jobid')},
      add_time ${time}, update_time ${time}, glue_updatetime ${time}`,
    log: `${id}, ${numbers('job_group job_id executor_fail_retry_count trigger_code handle_code alarm_status')},
      ${texts('executor_address executor_sharding_param trigger_msg handle_msg')}, trigger_time ${time}, handle_time ${time}`,
    registry: `${id}, ${texts('registry_group registry_key registry_value')}, update_time ${time}`,
    lock: 'lock_name varchar(50) primary key',
  };
}

/** As a connection in Asia/Shanghai stores it. */
export const storedTime = (at: number) => new Date(at + 8 * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');

export class OldServer {
  /** Every instant that it has claimed, by job. */
  readonly fired: { jobId: number; at: number }[] = [];
  readonly store: { url: string; dataDir: string };
  readonly #backend: Backend;
  #loop: Promise<void> | null = null;

  static async create(kind: ServerKind, statements = '') {
    const store = (await scratchDatabase(kind)) as OldServer['store'];
    const old = new OldServer(store, await openBackend({ ...store, log: pino({ level: 'silent' }) }, async () => {}));
    for (const [name, columns] of Object.entries(tables(kind)))
      await old.query(`create table xxl_job_${name} (${columns}) ${kind === 'postgres' ? '' : 'charset utf8mb4'}`);
    await old.run(insert('lock', { lock_name: 'schedule_lock' }) + statements);
    return old;
  }

  private constructor(store: OldServer['store'], backend: Backend) {
    this.store = store;
    this.#backend = backend;
  }

  async query(statement: string, on = kyselyOn(this.#backend.lanes.write)) {
    return (await sql.raw<Record<string, number>>(statement).execute(on)).rows;
  }

  async run(statements: string) {
    for (const statement of statements.split(';\n').filter(Boolean)) await this.query(statement);
  }

  /** Fires every started job once a second, whatever its schedule says. */
  startFiring() {
    this.#loop = (async () => {
      // On a crowded machine the database may end a slow transaction. It has then claimed nothing.
      do
        await this.#claim()
          .then(
            (claimed) => this.fired.push(...claimed),
            () => {},
          )
          .then(() => sleep(200));
      while (this.#loop);
    })();
  }

  async stopFiring() {
    const loop = this.#loop;
    this.#loop = null;
    await loop;
  }

  async dispose() {
    await this.stopFiring();
    await this.#backend.close();
  }

  #claim() {
    return kyselyOn(this.#backend.lanes.write)
      .transaction()
      .execute(async (on) => {
        await this.query('select * from xxl_job_lock for update', on);
        const claimed: OldServer['fired'] = [];
        const horizon = Date.now() + LOOK_AHEAD_MS;
        const due = await this.query(
          `select * from xxl_job_info where trigger_status = 1 and trigger_next_time < ${horizon}`,
          on,
        );
        for (const { id = 0, job_group, trigger_next_time } of due) {
          let at = Number(trigger_next_time);
          for (; at < horizon; at += 1000) {
            claimed.push({ jobId: id, at });
            const ended = { trigger_code: 200, handle_code: 200, trigger_msg: '任务触发类型：Cron触发<br>' };
            await this.query(
              insert('log', { job_group, job_id: id, trigger_time: storedTime(at), ...ended }).slice(0, -2),
              on,
            );
          }
          const moved = `trigger_status = 1, trigger_last_time = ${at - 1000}, trigger_next_time = ${at}`;
          await this.query(`update xxl_job_info set ${moved} where id = ${id}`, on);
        }
        return claimed;
      });
  }
}
