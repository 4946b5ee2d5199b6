import { Agent } from 'node:https';
import type { Logger } from 'pino';
import { Executor } from '../../executor/src/index.ts';
import type { Actor } from '../engine/commands.ts';
import { jobSpec } from '../engine/job-spec.ts';
import type { ExecutorTokens, Scheduler } from '../node/scheduler.ts';
import { Problem } from '../problem.ts';
import { REPORT_HANDLERS, REPORT_JOBS } from './reports.ts';
import { SHOP_HANDLERS } from './shop.ts';

const BY: Actor = { name: '(demo)', origin: null, reason: null };
const SHOP = 'demo-shop';
const REPORTS = 'demo-reports';
const EXECUTORS = [
  { app: SHOP, name: 'shop-east', labels: { region: 'east' }, handlers: SHOP_HANDLERS },
  { app: SHOP, name: 'shop-west', labels: { region: 'west' }, handlers: SHOP_HANDLERS },
  { app: REPORTS, name: 'reports', capacity: 4, handlers: REPORT_HANDLERS },
];

export interface DemoParts {
  /** Where this process's server listens. */
  readonly url: string;
  readonly scheduler: Pick<Scheduler, 'ensureApp' | 'command'>;
  readonly tokens: ExecutorTokens;
  readonly log: Logger;
}

/** Runs example executors inside the server's process. Their jobs only wait and log. Resolves to a way to stop them. */
export async function startDemo({ url: bound, scheduler, tokens, log }: DemoParts): Promise<() => Promise<void>> {
  const url = bound.replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:');
  const reportsId = await scheduler.ensureApp(REPORTS, BY);
  for (const [name, job] of Object.entries(REPORT_JOBS)) {
    const command = { kind: 'save-job', name, spec: jobSpec.parse(job), expectVersion: 0 } as const;
    await scheduler.command(reportsId, command, BY).catch((error) => {
      if (!(error instanceof Problem && error.kind === 'conflict')) throw error;
    });
  }

  // The certificate is this process's own, and is seldom made out to the address that it listens on.
  const agent = url.startsWith('https:') ? new Agent({ rejectUnauthorized: false }) : undefined;
  const logger = { info: log.debug.bind(log), warn: log.warn.bind(log), error: log.error.bind(log) };
  const executors: Executor[] = [];
  for (const { handlers, ...options } of EXECUTORS) {
    const token = tokens.secretFor(await scheduler.ensureApp(options.app, BY), null);
    if (token === null)
      throw new Problem('invalid', 'no-executor-token', `--demo needs an executor token for ${options.app}.`);
    executors.push(
      new Executor({ ...options, url, token, agent, logger, signals: false, graceMs: 500 }).register(handlers),
    );
  }
  await Promise.all(executors.map((executor) => executor.start()));
  return async () => {
    await Promise.all(executors.map((executor) => executor.stop()));
  };
}
