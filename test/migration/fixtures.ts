// Rows for XXL-JOB's tables, and the command line as a user runs it.
import { execFile } from 'node:child_process';
import { ADMIN_TOKEN, type Belfry, BIN } from '../support/belfry.ts';

export const ZONE = 'Asia/Shanghai';

type Columns = Record<string, string | number | null | undefined>;

/** Standard SQL, which MySQL reads the same while no value has a backslash. */
export function insert(table: string, ...rows: Columns[]) {
  return rows
    .map((row) => {
      const given = Object.entries(row).filter(([, value]) => value !== undefined);
      const values = given.map(([, value]) =>
        typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : `${value}`,
      );
      return `insert into xxl_job_${table} (${given.map(([column]) => column)}) values (${values});\n`;
    })
    .join('');
}

export const group = (id: number, app_name: string, more: Columns = {}) =>
  insert('group', { id, app_name, title: app_name, address_type: 0, ...more });

export const job = (id: number | string | undefined, job_group: number, more: Columns = {}) =>
  insert('info', {
    ...{ id, job_group, job_desc: 'a job', schedule_type: 'CRON', schedule_conf: '0 0 2 * * ?' },
    ...{ misfire_strategy: 'DO_NOTHING', executor_route_strategy: 'FIRST', executor_handler: `job${id}` },
    ...{ executor_block_strategy: 'SERIAL_EXECUTION', glue_type: 'BEAN', trigger_status: 0, ...more },
  });

export function runCli(belfry: Belfry, args: string[], input: string | Buffer = '') {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const env = { BELFRY_URL: belfry.url, BELFRY_TOKEN: ADMIN_TOKEN };
    const child = execFile(process.execPath, [BIN, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    // A command that refuses its input need not read all of it.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export async function importDump(belfry: Belfry, dump: string, query: Record<string, string> = {}) {
  const response = await fetch(
    `${belfry.url}/api/v1/migration/import-dump?${new URLSearchParams({ zone: ZONE, ...query })}`,
    {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body: dump,
    },
  );
  return JSON.parse(await response.text());
}

/** A report's notes as lines of text, by code. */
export function notesOf(report: { notes: { code: string; items: { subject: string; detail?: string }[] }[] }) {
  const lines = report.notes.map(({ code, items }) => [code, items.map((item) => Object.values(item).join(': '))]);
  return Object.fromEntries(lines);
}
