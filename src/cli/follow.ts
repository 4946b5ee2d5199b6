/** Reads the logs of a run: of each of its attempts, and of each step if it is a workflow's. */
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Log } from '../api/rest/schemas/logs.ts';
import type { Attempt, Run } from '../api/rest/schemas/runs.ts';
import type { Step } from '../api/workflows/schemas.ts';
import { Problem } from '../problem.ts';
import type { Client } from './client.ts';
import { note } from './terminal.ts';

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 1000;
/** Long enough for a server to restart, or a database to fail over. */
const PATIENCE_MS = 120_000;
/** Each is asked for at every poll, and a call for a log holds up an XXL-JOB executor. */
const MOST_ATTEMPTS = 50;

export interface LogLines {
  run: number;
  attempt: number;
  /** Which step, shard and try they are from. Empty for a plain run. */
  label: string;
  text: string;
}

export function hasEnded({ state }: Pick<Run, 'state'>): boolean {
  return state !== 'waiting' && state !== 'running';
}

/** For people: without colours, and each line with its label. */
export function labelled({ label, text }: LogLines): string {
  const lines = stripVTControlCharacters(text)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  return lines.map((line) => (label ? `[${label}] ${line}` : line)).join('\n');
}

/** Reads again at a slowing pace, and through an outage, until `isDone`. */
export async function poll<Value>(read: () => Promise<Value>, isDone: (value: Value) => boolean): Promise<Value> {
  let failingSince: number | undefined;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
    try {
      const value = await read();
      if (isDone(value)) return value;
      failingSince = undefined;
    } catch (error) {
      if (!(error instanceof Problem) || !['unavailable', 'throttled'].includes(error.kind)) throw error;
      if (failingSince === undefined) note(`${error.message} Trying again for ${PATIENCE_MS / 1000} s.`);
      failingSince ??= performance.now();
      if (performance.now() - failingSince > PATIENCE_MS) throw error;
    }
    await sleep(pause);
  }
}

export class LogFollower {
  readonly #client: Client;
  readonly #write: (lines: LogLines) => void;
  readonly #only: number | undefined;
  /** By attempt. Null once its log has been read to the end. */
  readonly #nextLines = new Map<number, number | null>();
  readonly #finishedRuns = new Set<number>();
  readonly #said = new Set<string>();

  /** `only` is the id of the one attempt to read. */
  constructor(client: Client, write: (lines: LogLines) => void, only?: number) {
    this.#client = client;
    this.#write = write;
    this.#only = only;
  }

  follow(runId: number): Promise<Run> {
    return poll(() => this.catchUp(runId), hasEnded);
  }

  /** Writes the lines that are new. The run is read first, so one that has ended has no more to come. */
  async catchUp(runId: number, step = ''): Promise<Run> {
    const run = await this.#client.get<Run>(`/runs/${runId}`);
    if (run.state === 'waiting' && run.explanation) this.#sayOnce(`Run ${run.id} is waiting. ${run.explanation}`);
    for (const { name, run: stepRun } of run.workflow ? await this.#stepsOf(run) : []) {
      if (stepRun !== null && !this.#finishedRuns.has(stepRun)) await this.catchUp(stepRun, `${step} ${name}`.trim());
    }
    const all =
      run.attemptsNext && this.#only ? await this.#client.list<Attempt>(`/runs/${runId}/attempts`) : run.attempts;
    const attempts = all.filter(({ id }) => id === (this.#only ?? id));
    if (attempts.length > MOST_ATTEMPTS) {
      this.#sayOnce(`Only ${MOST_ATTEMPTS} attempts of run ${run.id} are shown. belfry logs --attempt picks another.`);
    }
    for (const attempt of attempts.slice(0, MOST_ATTEMPTS)) {
      const parts = [step, run.shards > 1 && `shard ${attempt.shard}`, attempt.number > 1 && `try ${attempt.number}`];
      await this.#read(run, attempt, parts.filter(Boolean).join(' '));
    }
    if (hasEnded(run)) this.#finishedRuns.add(run.id);
    return run;
  }

  async #stepsOf(run: Run): Promise<Step[]> {
    const { items } = await this.#client.get<{ items: Step[] }>(`/runs/${run.id}/steps`);
    for (const { name, state, explanation } of items) {
      if (state === 'waiting' && explanation) this.#sayOnce(`Step ${name}: ${explanation}`);
    }
    return items;
  }

  async #read(run: Run, { id, endedAt }: Attempt, label: string): Promise<void> {
    for (let fromLine = this.#nextLines.has(id) ? this.#nextLines.get(id) : 1; fromLine; ) {
      const log = await this.#client.get<Log>(`/runs/${run.id}/attempts/${id}/log`, { fromLine });
      if (log.text !== '') this.#write({ run: run.id, attempt: id, label, text: log.text });
      if (log.missing && !log.more) this.#sayOnce(`Attempt ${id}: ${log.missing.message}`);
      this.#nextLines.set(id, log.more ? log.nextLine : null);
      // One that is still writing gets its next turn after the others.
      if (!log.more || log.nextLine === fromLine || (endedAt === null && log.text.length < 4096)) return;
      fromLine = log.nextLine;
    }
  }

  #sayOnce(text: string): void {
    if (this.#said.size < this.#said.add(text).size) note(text);
  }
}
