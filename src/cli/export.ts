import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { Definitions } from '../api/apply/schemas.ts';
import type { App } from '../api/rest/schemas/apps.ts';
import type { ExportedApp } from '../job-files/write.ts';
import { KEPT } from '../job-secrets.ts';
import { Problem } from '../problem.ts';
import { type Client, path } from './client.ts';
import { type ClientFlags, clientCommand, connect, repeated } from './command.ts';
import { counted, note, show, withProgress } from './terminal.ts';

interface ExportFlags extends ClientFlags {
  app?: string[];
  out?: string;
  overwrite?: boolean;
}

/** Returns the command, so that exports in other formats can be added under it. */
export function addExportCommand(program: Command): Command {
  return clientCommand(program, 'export', 'write jobs as YAML, for diff and apply')
    .option('-a, --app <app>', 'only this app; may be repeated', repeated)
    .option('-o, --out <dir>', 'write a file for each app, with scripts beside it, instead of printing')
    .option('--overwrite', 'replace files in that folder that differ')
    .action(exportJobs);
}

async function exportJobs(flags: ExportFlags): Promise<void> {
  const client = connect(flags);
  const [{ jobFile, jobFolder }, apps] = await Promise.all([
    import('../job-files/write.ts'),
    withProgress('Exporting', async (report) => {
      const names = flags.app ?? (await client.list<App>('/apps')).map(({ name }) => name);
      const fetched: ExportedApp[] = [];
      for (const name of new Set(names)) {
        report(`Exporting app ${fetched.length + 1} of ${names.length}`);
        fetched.push(await fetchApp(client, name));
      }
      return fetched.filter(({ jobs }) => flags.app || jobs.length > 0);
    }),
  ]);
  for (const { app, jobs } of apps) {
    for (const { name, spec, fault } of jobs) {
      if (fault) note(`warning: ${app}/${name} is exported in part. ${fault}`);
      if (JSON.stringify(spec).includes(KEPT)) note(`warning: a secret of ${app}/${name} is left out, as ${KEPT}.`);
    }
  }
  if (flags.out === undefined) return show(flags, apps, () => apps.map(jobFile).join('---\n').trimEnd());
  const files = jobFolder(apps);
  writeFiles(flags.out, files, flags.overwrite);
  const jobs = apps.reduce((sum, app) => sum + app.jobs.length, 0);
  const summary = `Wrote ${counted(jobs, 'job')} of ${counted(apps.length, 'app')} to ${flags.out}.`;
  show(flags, { jobs, files: [...files.keys()] }, () => summary);
}

async function fetchApp(client: Client, app: string): Promise<ExportedApp> {
  const pageAt = (cursor?: string): Promise<Definitions> =>
    client.get(path`/apps/${app}/definitions`, { limit: 1000, cursor });
  let page = await pageAt();
  const exported = { app, basis: page.basis, jobs: page.items };
  while (page.next) {
    page = await pageAt(page.next);
    exported.jobs.push(...page.items);
  }
  return exported;
}

function writeFiles(folder: string, files: Map<string, string>, overwrite = false): void {
  const targets = [...files].map(([name, text]) => ({ file: join(folder, name), text }));
  const edited =
    !overwrite && targets.find(({ file, text }) => existsSync(file) && readFileSync(file, 'utf8') !== text);
  if (edited) {
    const message = `${edited.file} exists and differs, so nothing was written. Add --overwrite to replace such files.`;
    throw new Problem('conflict', 'file-exists', message);
  }
  mkdirSync(folder, { recursive: true });
  for (const { file, text } of targets) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
