import { DEFAULT_LOG_CAP } from './capped-log.ts';
import { type Ending, Execution, type Perform } from './execution.ts';
import type { Handler, HandlerDefinition } from './handler.ts';
import { Registry } from './registry.ts';

export interface TestRun {
  /** Anything but a string is sent as JSON. */
  param?: unknown;
  plannedAt?: Date;
  attempt?: number;
  shard?: number;
  shards?: number;
  /** Aborting it cancels the run. */
  signal?: AbortSignal;
}

export interface TestOutcome extends Ending {
  /** What the handler returned. */
  readonly output: unknown;
  /** What the handler threw. */
  readonly error: unknown;
  readonly log: string;
}

/**
 * Runs a handler once as an executor would, with its `init`, schema and `destroy`, and no server.
 *
 * @example expect(await testHandler(settle, { param: { day: '2026-01-31' } })).toMatchObject({ succeeded: true });
 */
export async function testHandler<Param = string>(
  handler: Handler<NoInfer<Param>> | HandlerDefinition<Param>,
  { param = '', plannedAt = new Date(), attempt = 1, shard = 0, shards = 1, signal }: TestRun = {},
): Promise<TestOutcome> {
  const registry = new Registry();
  registry.add('test', handler);
  await registry.init();

  const task = {
    id: attempt,
    sentAt: Date.now(),
    runId: 1,
    jobId: 1,
    jobName: 'test',
    param: typeof param === 'string' ? param : JSON.stringify(param),
    plannedAt: plannedAt.getTime(),
    number: attempt,
    shard,
    shards,
  };
  let output: unknown;
  let error: unknown;
  const execution = await new Promise<Execution>((ended) => {
    const started = new Execution(task, { app: 'test', logCap: DEFAULT_LOG_CAP, logged: () => {}, ended });
    const cancel = (): void => started.stop('The test cancelled it.');
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel, { once: true });
    started.start(async (run) => {
      try {
        output = await (registry.find('test') as Perform)(run, started);
        return output;
      } catch (thrown) {
        error = thrown;
        throw thrown;
      }
    });
  });
  await registry.destroy(console);
  return { ...(execution.ending as Ending), output, error, log: execution.log?.takeText() ?? '' };
}
