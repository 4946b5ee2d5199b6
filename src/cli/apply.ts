import type { Command } from 'commander';
import type { Plan } from '../api/apply/schemas.ts';
import { Problem } from '../problem.ts';
import { type ClientFlags, changeCommand, clientCommand, connect, EXIT_NEGATIVE, repeated } from './command.ts';
import { note, print, show, withProgress } from './terminal.ts';

interface ApplyFlags extends ClientFlags {
  values?: string[];
  set?: string[];
  prune?: boolean;
  force?: boolean;
  exitCode?: boolean;
}

const CONFLICT_ADVICE = 'Export again to keep those edits, or apply with --force to overwrite them.';

export function addApplyCommands(program: Command): void {
  const withFileOptions = (command: Command): Command =>
    command
      .option('--values <file>', 'YAML file of the values that the job files name; may be repeated', repeated)
      .option('--set <name=value>', 'one such value; may be repeated', repeated)
      .option('--prune', "delete those of the files' apps' jobs that are in no file");

  withFileOptions(clientCommand(program, 'diff <path...>', 'say what applying job files would change'))
    .option('--exit-code', `exit with ${EXIT_NEGATIVE} if anything differs`)
    .action((paths: string[], flags: ApplyFlags) => compare('diff', paths, flags));

  withFileOptions(changeCommand(program, 'apply <path...>', 'make jobs what their files say: all of them, or none'))
    .option('--force', 'overwrite edits that were made on the server')
    .action((paths: string[], flags: ApplyFlags) => compare('apply', paths, flags));

  program
    .command('schema')
    .description('print the JSON Schema of job files, for editors')
    .action(async () => print((await import('../job-files/schema.ts')).schemaForEditors()));
}

async function compare(call: 'diff' | 'apply', paths: string[], flags: ApplyFlags): Promise<void> {
  const client = connect(flags);
  const [{ readJobFiles, faultyFiles }, { planText }] = await Promise.all([
    import('../job-files/read.ts'),
    import('./plan-text.ts'),
  ]);
  const { files, describe } = readJobFiles(paths, flags);
  const body = { files, prune: flags.prune, force: flags.force };
  const send = (to: string): Promise<Plan> => withProgress(`Waiting for the ${to}`, () => client.post(`/${to}`, body));

  const plan = await send(call).catch(async (error) => {
    if (!(error instanceof Problem && ['invalid-jobs', 'jobs-in-conflict'].includes(error.code))) throw error;
    // A refusal names only its first cause.
    const refused = await send('diff');
    if (flags.json) print(JSON.stringify(refused, null, 2));
    const causes = [...refused.faults.map(describe), ...refused.conflicts.map((each) => `conflict: ${describe(each)}`)];
    const advice = refused.conflicts.length > 0 ? ` ${CONFLICT_ADVICE}` : '';
    throw causes.length > 0 ? faultyFiles(causes, `Nothing was applied.${advice}`) : error;
  });

  if (flags.json || plan.faults.length === 0) show(flags, plan, () => planText(plan, call === 'apply'));
  if (plan.faults.length > 0) throw faultyFiles(plan.faults.map(describe));
  for (const warning of plan.warnings) note(`warning: ${describe(warning)}`);
  for (const conflict of plan.conflicts) note(`${flags.force ? 'overwritten' : 'conflict'}: ${describe(conflict)}`);
  if (plan.conflicts.length > 0 && !flags.force) note(CONFLICT_ADVICE);
  if (flags.exitCode && plan.changes.length > 0) process.exitCode = EXIT_NEGATIVE;
}
