import type { Command } from 'commander';
import { connect, withUrl } from './command.ts';

export function addMcpCommand(program: Command): void {
  withUrl(program.command('mcp').description('let an assistant look into jobs, over MCP on standard input and output'))
    .option('--allow-changes', "also let it run, cancel, pause and resume, within the token's rights")
    .action(async (flags: { url?: string; allowChanges?: boolean }) => {
      const { serveMcp } = await import('../mcp/server.ts');
      serveMcp(connect(flags), flags.allowChanges ?? false);
    });
}
