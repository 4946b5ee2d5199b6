#!/usr/bin/env node
import { Command } from 'commander';
import { Problem } from '../problem.ts';
import { VERSION } from '../version.ts';
import { addAdminCommands } from './admin.ts';
import { addBackupCommands } from './backup.ts';
import { addServeCommand } from './serve.ts';

const program = new Command('belfry').description('A distributed job scheduler').version(VERSION);
addServeCommand(program);
addBackupCommands(program);
addAdminCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  process.stderr.write(`belfry: ${error.message}\n`);
  process.exit(1);
}
