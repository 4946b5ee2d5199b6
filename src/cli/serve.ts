import type { Command } from 'commander';
import type { Access } from '../access/access.ts';
import { VERSION } from '../version.ts';

export function addServeCommand(program: Command): Command {
  return program.command('serve').description('run the server').action(serve);
}

/** Written apart from the log, which is often shipped elsewhere and kept. */
function showFirstSecrets({ adminPassword, executorToken }: Access['firstStartSecrets']): void {
  const lines = [
    ...(adminPassword ? [`  Password of the user admin:  ${adminPassword}`] : []),
    ...(executorToken ? [`  Token for executors:         ${executorToken}`] : []),
  ];
  if (lines.length > 0)
    process.stderr.write(`\nFirst start. Keep these, as they are shown only once:\n${lines.join('\n')}\n\n`);
}

async function serve(flags: Record<string, unknown>): Promise<void> {
  const { readSettings } = await import('../settings.ts');
  const settings = readSettings(flags, process.env);
  const stopSignal = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const [{ pino }, { startServer }] = await Promise.all([import('pino'), import('../server.ts')]);
  const log = pino({
    level: settings.logLevel,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const server = await startServer({ settings, log, onFirstSecrets: showFirstSecrets });
  log.info({ url: server.url, version: VERSION }, 'Belfry is ready');

  log.info({ signal: await stopSignal }, 'stopping');
  await server.stop();
  log.info('stopped');
  process.exit(0);
}
