/**
 * A backup is gzip, whose checksum covers all of it, around lines of JSON: a header, pages of rows, and a count
 * of the rows.
 */
import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';

import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Problem } from '../../problem.ts';
import type { Value } from '../database.ts';
import { MIGRATIONS, TABLES } from '../migrations/catalog.ts';
import type { Tables } from '../tables.ts';

export interface Page {
  table: keyof Tables;
  columns: string[];
  rows: Value[][];
}

export interface BackupSummary {
  /** The moment that the backup shows, by the database's clock. */
  takenAt: number;
  rows: number;
}

const FORMAT = 'belfry-backup';
/** Many times the longest page, and less than the longest string. */
const LINE_CHARACTERS = 200_000_000;

/** The file gets its name only once it is whole and on disk. */
export async function writeBackupFile(
  file: string,
  takenAt: number,
  pages: AsyncIterable<Page>,
): Promise<BackupSummary> {
  let rows = 0;
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify({ format: FORMAT, schema: MIGRATIONS.length, takenAt })}\n`;
    for await (const page of pages) {
      rows += page.rows.length;
      yield `${JSON.stringify(page)}\n`;
    }
    yield `${JSON.stringify({ total: rows })}\n`;
  }
  const partial = `${file}.${randomUUID()}.partial`;
  try {
    await pipeline(
      lines,
      createGzip({ level: 3 }),
      createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }),
    );
    await rename(partial, file);
    return { takenAt, rows };
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

async function* parsedLines(file: string): AsyncGenerator<Record<string, unknown>> {
  const text = createGunzip({ chunkSize: 2 ** 18 }).setEncoding('utf8');
  // A failure of either stream comes out of the loop below.
  pipeline(createReadStream(file), text).catch(() => {});
  let unfinished = '';
  for await (const chunk of text) {
    const lines: string[] = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    if (unfinished.length > LINE_CHARACTERS) throw new Error('a line is too long');
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Its names and values go into SQL, so nothing is taken on trust. */
function checkedPage(line: Record<string, unknown>): Page {
  const page = line as unknown as Page;
  const known = TABLES.get(page.table)?.columns;
  const columns = page.columns.map((name) => (known && Object.hasOwn(known, name) ? known[name] : undefined));
  if (columns.includes(undefined) || columns.length === 0) throw new Error('it names an unknown table or column');
  const fits = (value: Value, at: number): boolean => {
    if (value === null) return columns[at]?.nullable === true;
    return columns[at]?.type === 'text' ? typeof value === 'string' : Number.isInteger(value);
  };
  if (page.rows.every((row) => row.length === columns.length && row.every(fits))) return page;
  throw new Error(`a row of ${page.table} does not fit its columns`);
}

/** Gives the pages, and then returns the summary. Until it has, the file is not known to be whole. */
export async function* readBackupFile(file: string): AsyncGenerator<Page, BackupSummary> {
  let takenAt: number | undefined;
  let total: unknown;
  let rows = 0;
  try {
    for await (const line of parsedLines(file)) {
      if (takenAt === undefined) {
        if (line.format !== FORMAT || !Number.isInteger(line.takenAt)) throw new Error('it has no header');
        if (Number(line.schema) > MIGRATIONS.length) {
          throw new Problem(
            'conflict',
            'backup-too-new',
            `${file} was made by a newer Belfry. Upgrade Belfry to restore it.`,
          );
        }
        takenAt = line.takenAt as number;
      } else if ('total' in line) total = line.total;
      else {
        const page = checkedPage(line);
        rows += page.rows.length;
        yield page;
      }
    }
    if (takenAt === undefined || total !== rows) throw new Error('rows are missing');
    return { takenAt, rows };
  } catch (error) {
    if (error instanceof Problem || 'syscall' in (error as Error)) throw error;
    const message = `${file} is cut short, damaged or not a Belfry backup: ${(error as Error).message}`;
    throw new Problem('invalid', 'backup-damaged', message);
  }
}

/** Reads the whole file, and refuses it unless it can be restored. */
export async function verifyBackupFile(file: string): Promise<BackupSummary> {
  const pages = readBackupFile(file);
  for (;;) {
    const { done, value } = await pages.next();
    if (done) return value;
  }
}
