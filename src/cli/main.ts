#!/usr/bin/env node
// Every command's module is loaded at each start, so each imports what is heavy only inside its action.
import { Command } from 'commander';
import { Problem } from '../problem.ts';
import { VERSION } from '../version.ts';
import { addAdminCommands } from './admin.ts';
import { addBackupCommands } from './backup.ts';
import { addExportCommand } from './export.ts';
import { addImportCommands } from './migrate-import.ts';
import { addMoveCommands } from './migrate-moves.ts';
import { addServeCommand } from './serve.ts';
import { note } from './terminal.ts';

const program = new Command('belfry').description('A distributed job scheduler').version(VERSION);
program.enablePositionalOptions();

program.commandsGroup('Jobs as code:');
const exportCommand = addExportCommand(program);

program.commandsGroup('Migrating:');
addImportCommands(program, exportCommand);
addMoveCommands(program);

program.commandsGroup('The server:');
const takeSettings = [addServeCommand(program), addAdminCommands(program)];
addBackupCommands(program);

// The settings' flags come with their schemas, which take longer to load than most commands take to run.
for (const command of takeSettings.filter((each) => process.argv.includes(each.name()))) {
  (await import('../settings.ts')).addSettingFlags(command);
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Problem || 'syscall' in Object(error))) throw error;
  note(`belfry: ${(error as Error).message}`);
  process.stderr.write('', () => process.exit(1));
}
