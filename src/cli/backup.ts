import type { Command } from 'commander';
import { Problem } from '../problem.ts';
import type { BackupSummary } from '../store/backup/file.ts';
import type { OpenOptions } from '../store/open.ts';

type Flags = Record<string, unknown>;
type Task = (file: string, options: OpenOptions) => Promise<BackupSummary>;

const withDatabaseOptions = (command: Command): Command =>
  command
    .option('--data <dir>', 'data folder, for SQLite (BELFRY_DATA, or ./belfry-data)')
    .option('--database <url>', 'mysql:// or postgres:// URL (BELFRY_DATABASE)')
    .option('--config <file>', "the server's YAML file, to take those two from (BELFRY_CONFIG)");

async function perform(name: string, task: Task, file: string, flags: Flags): Promise<{ rows: number; time: string }> {
  const { pino } = await import('pino');
  const { loadSettings } = await import('./load-settings.ts');
  const { StoreError } = await import('../store/database.ts');
  const { data, database } = (await loadSettings(flags)).settings;
  const log = pino({ level: 'warn' }, process.stderr);
  try {
    const { rows, takenAt } = await task(file, { url: database, dataDir: data, log });
    return { rows, time: new Date(takenAt).toISOString() };
  } catch (error) {
    if (!(error instanceof StoreError || 'syscall' in (error as Error))) throw error;
    throw new Problem('unavailable', `${name}-failed`, `The ${name} failed: ${(error as Error).message}`);
  }
}

export function addBackupCommands(program: Command): void {
  withDatabaseOptions(program.command('backup'))
    .description('copy the database to a file, even while servers are using it')
    .argument('<file>', 'the file to make')
    .action(async (file: string, flags: Flags) => {
      const { backUp } = await import('../store/backup/back-up.ts');
      const { rows, time } = await perform('backup', backUp, file, flags);
      console.log(`Saved ${rows} rows, as of ${time}, to ${file}. It holds executor tokens: keep it private.`);
    });

  withDatabaseOptions(program.command('restore'))
    .description('load a backup into an empty database of any kind')
    .argument('<file>', 'a file made by belfry backup')
    .action(async (file: string, flags: Flags) => {
      const { restore } = await import('../store/backup/restore.ts');
      const { rows, time } = await perform('restore', restore, file, flags);
      console.log(`Restored ${rows} rows, as of ${time}.

Scheduling is on hold: the server will fire and deliver nothing until you release it.
Make sure that the old servers have stopped, start this one, and say from when to resume:

  belfry release --from now

It may also be an ISO 8601 time. Instants before it are recorded as skipped.`);
    });
}
