import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Execution, Failure } from '../execution.ts';
import type { Run } from '../handler.ts';
import { OutputLines } from './output-lines.ts';
import { endGroup, HAS_PROCESS_GROUPS } from './process-group.ts';

const INTERPRETERS = {
  shell: { command: 'bash', flags: [], file: 'script.sh' },
  python: { command: 'python3', flags: ['-u'], file: 'script.py' },
  python2: { command: 'python2', flags: ['-u'], file: 'script.py' },
  node: { command: process.execPath, flags: [], file: 'script.js' },
  php: { command: 'php', flags: [], file: 'script.php' },
  powershell: { command: 'pwsh', flags: ['-NoProfile', '-NonInteractive', '-File'], file: 'script.ps1' },
} as const;

export type Language = keyof typeof INTERPRETERS;
export const LANGUAGES = Object.keys(INTERPRETERS) as Language[];

/** A process that a script leaves in the background may hold its output open for ever. */
const LAST_OUTPUT_MS = 1000;

export interface ScriptSettings {
  readonly languages: readonly Language[];
  readonly encoding: string;
  readonly workdir: string | undefined;
  readonly killGraceMs: number;
  /** The agent's own environment. */
  readonly env: NodeJS.ProcessEnv;
}

type Child = ChildProcessByStdio<null, Readable, Readable>;

/** Resolves if the script exits with 0. After a stop, it settles only once the script's whole process group is ended. */
export async function runScript(
  language: Language,
  source: string,
  run: Run,
  output: Pick<Execution, 'write'>,
  settings: ScriptSettings,
): Promise<void> {
  if (run.param.includes('\0')) throw new Failure('The parameter holds a NUL, which no script argument can.', true);
  const { command, flags, file } = INTERPRETERS[language];
  const folder = await mkdtemp(join(tmpdir(), 'belfry-script-'));
  try {
    const path = join(folder, file);
    await writeFile(path, source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));
    run.signal.throwIfAborted();
    const child = spawn(command, [...flags, path, run.param, String(run.shard), String(run.shards)], {
      cwd: settings.workdir,
      env: environmentFor(run, settings.env),
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: HAS_PROCESS_GROUPS,
    });
    if (child.pid === undefined) {
      const [error] = (await once(child, 'error')) as [NodeJS.ErrnoException];
      const cause =
        error.code === 'ENOENT' ? `"${command}" is not installed, or not on the agent's PATH` : error.message;
      throw new Failure(`Cannot start the ${language} script: ${cause}.`);
    }
    await supervise(child, run.signal, output, settings);
  } finally {
    // The script's outcome stands even if it left something here that cannot be removed.
    await rm(folder, { recursive: true, force: true }).catch((error) => run.log.warn(error.message));
  }
}

async function supervise(
  child: Child,
  signal: AbortSignal,
  output: Pick<Execution, 'write'>,
  { encoding, killGraceMs }: ScriptSettings,
): Promise<void> {
  const readers = [child.stdout, child.stderr].map((stream) => {
    const lines = new OutputLines(encoding, (text) => output.write(text));
    stream.on('data', (bytes) => lines.push(bytes));
    return { stream, lines };
  });
  const closed = once(child, 'close');
  let groupEnded: Promise<void> | undefined;
  const stop = (): void => {
    groupEnded = endGroup(child.pid as number, killGraceMs);
  };
  signal.addEventListener('abort', stop, { once: true });

  const [code, killedBy] = await once(child, 'exit');
  // The extra turn reads what is already in the pipes, if this process was stalled while it waited.
  await Promise.race([closed, sleep(LAST_OUTPUT_MS, null, { ref: false }).then(() => nextTurn())]);
  signal.removeEventListener('abort', stop);
  await groupEnded;
  for (const { stream, lines } of readers) {
    stream.destroy();
    lines.end();
  }
  if (code !== 0)
    throw new Failure(killedBy ? `The script was ended by ${killedBy}.` : `The script exited with code ${code}.`);
}

/** The agent's token, secrets and settings all have the prefix, so none is passed on. */
function environmentFor(run: Run, own: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(own).filter(([name]) => !/^BELFRY_/i.test(name))),
    BELFRY_JOB: run.job,
    BELFRY_RUN_ID: String(run.runId),
    BELFRY_ATTEMPT_ID: String(run.attemptId),
    BELFRY_ATTEMPT: String(run.attempt),
    BELFRY_PLANNED_AT: run.plannedAt.toISOString(),
    BELFRY_SHARD: String(run.shard),
    BELFRY_SHARDS: String(run.shards),
    BELFRY_IDEMPOTENCY_KEY: run.idempotencyKey,
    ...(run.traceparent && { TRACEPARENT: run.traceparent }),
  };
}
