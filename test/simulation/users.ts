/** People and scripts that give random commands, and the rules on what they are told. */
import type { Command, CommandName, Outcome } from '../../src/engine/commands.ts';
import { type JobSpec, jobSpec } from '../../src/engine/job-spec.ts';
import { Problem } from '../../src/problem.ts';
import { StoreError } from '../../src/store/database.ts';
import type { Executions } from './checks/executions.ts';
import type { History } from './checks/history.ts';
import { type JobSetting, randomEdit, randomJob, STEP_NAMES } from './jobs.ts';
import { type Cluster, NoAnswer } from './world/cluster.ts';
import type { SimulatedDatabase } from './world/database.ts';
import type { World } from './world/world.ts';

interface StoredJob {
  readonly id: number;
  readonly name: string;
  readonly appId: number;
  readonly app: string;
  readonly spec: JobSpec;
  readonly archivedAt: number | null;
}

export interface UsersContext {
  readonly world: World;
  readonly database: SimulatedDatabase;
  readonly cluster: Cluster;
  readonly history: History;
  readonly paused: Executions['paused'];
  readonly jobSetting: Omit<JobSetting, 'others'>;
}

type Pausable = Parameters<Executions['paused']['add']>[0];

export class Users {
  readonly #context: UsersContext;
  /** Each command is given under a name of its own, by which the audit trail shows whether it took effect. */
  readonly #answers = new Map<string, 'done' | 'refused' | 'unknown'>();
  readonly #runsByKey = new Map<string, number>();
  readonly #promisedRuns: number[] = [];
  /** How many resumes have been asked for, and how many of those may still take effect. */
  readonly #resumes = new Map<Pausable, { asked: number; open: number }>();
  #jobsNamed = 0;

  constructor(context: UsersContext) {
    this.#context = context;
  }

  get #jobs(): StoredJob[] {
    const query = `select job.id, job.name, app.id as appId, app.name as app, spec, archived_at as archivedAt
      from belfry_jobs as job join belfry_apps as app on app.id = app_id order by job.id`;
    const rows = this.#context.database.rows<Omit<StoredJob, 'spec'> & { spec: string }>(query);
    return rows.map((row) => ({ ...row, spec: JSON.parse(row.spec) }));
  }

  /** Undefined if it was refused or went unanswered. */
  async #give<Name extends CommandName>(appId: number, command: Command<Name>): Promise<Outcome<Name> | undefined> {
    const { world, cluster } = this.#context;
    const by = { name: `user ${this.#answers.size + 1}`, origin: null, reason: 'a whim' };
    this.#answers.set(by.name, 'unknown');
    world.note(`command: ${command.kind}`, [by.name, appId, command]);
    try {
      // As over the wire, the node gets a copy.
      const outcome = await cluster.call((node) => node.command<Name>(appId, JSON.parse(JSON.stringify(command)), by));
      this.#answers.set(by.name, 'done');
      world.note('command done', [by.name, outcome]);
      return outcome;
    } catch (error) {
      const code = error instanceof Problem ? error.code : undefined;
      world.note('command failed', [by.name, code]);
      const isForeseen = code ? code !== 'not-storable' : error instanceof NoAnswer || error instanceof StoreError;
      world.check(isForeseen, 'A command fails only for a stated cause', { command, error: String(error) });
      if (code && code !== 'outcome-unknown') this.#answers.set(by.name, 'refused');
      return undefined;
    }
  }

  #settingIn(appId: number): JobSetting {
    const others = this.#jobs.map((job) => (job.appId === appId ? job.name : `${job.app}/${job.name}`));
    return { ...this.#context.jobSetting, others };
  }

  createJob(appId: number): Promise<unknown> {
    const name = `job-${++this.#jobsNamed}`;
    return this.#give(appId, { kind: 'save-job', name, spec: randomJob(this.#settingIn(appId)) });
  }

  async #setPaused(what: Pausable, appId: number, command: Command<'pause-job' | 'configure-app'>): Promise<void> {
    const { paused } = this.#context;
    const resumes = this.#resumes.get(what) ?? { asked: 0, open: 0 };
    this.#resumes.set(what, resumes);
    const { asked, open } = resumes;
    if (!command.paused) {
      paused.delete(what);
      resumes.asked++;
      resumes.open++;
    }
    if ((await this.#give<'pause-job' | 'configure-app'>(appId, command)) === undefined) return;
    if (!command.paused) resumes.open--;
    else if (open === 0 && resumes.asked === asked) paused.add(what);
  }

  async #pauseAWhile(what: Pausable, appId: number, command: Command<'pause-job' | 'configure-app'>): Promise<void> {
    const { world, jobSetting } = this.#context;
    await this.#setPaused(what, appId, { ...command, paused: true });
    await world.time.outside.sleep(world.random.spread(10, 15_000 * jobSetting.unit));
    await this.#setPaused(what, appId, { ...command, paused: false });
  }

  async #startRun({ id: jobId, appId }: StoredJob): Promise<void> {
    const { world, jobSetting } = this.#context;
    const { random } = world;
    const at = random.chance(0.3) ? Date.now() + random.spread(100, 20_000 * jobSetting.unit) : undefined;
    const requestKey = random.chance(0.5) ? `key ${random.int(1, 3)} of job ${jobId}` : undefined;
    const calls = Array.from({ length: requestKey ? random.int(1, 3) : 1 }, () =>
      this.#give(appId, { kind: 'start-run', jobId, at, requestKey, param: `${random.int(1, 5)}` }),
    );
    for (const outcome of await Promise.all(calls)) {
      if (!outcome) continue;
      const { runId } = outcome;
      this.#promisedRuns.push(runId);
      if (!requestKey) continue;
      world.check((this.#runsByKey.get(requestKey) ?? runId) === runId, 'One key gives one run', requestKey);
      this.#runsByKey.set(requestKey, runId);
    }
  }

  #backfill({ id: jobId, appId }: StoredJob): Promise<unknown> {
    const { world, jobSetting } = this.#context;
    const through = Date.now();
    const order = { newestFirst: world.random.chance(0.5), concurrency: world.random.int(1, 2) };
    return this.#give(appId, { kind: 'backfill', jobId, from: through - 6000 * jobSetting.unit, through, ...order });
  }

  /** Gives one command, or a pair such as a pause and its resume. */
  async act(): Promise<void> {
    const { world, history } = this.#context;
    const { random } = world;
    const job = random.pick(this.#jobs);
    const { id: jobId, appId, name, spec } = job;
    const runs = [...history.runs.values()].filter((run) => run.jobId === jobId);
    const runId = (runs.find(({ endedAt }) => endedAt === null) ?? runs.at(-1))?.id ?? 0;
    const start = () => this.#startRun(job);
    const cancel = () => this.#give(appId, { kind: 'cancel-run', runId });
    const edit = () => this.#give(appId, { kind: 'save-job', name, spec: randomEdit(spec, this.#settingIn(appId)) });
    const pause = () => this.#pauseAWhile(`job ${jobId}`, appId, { kind: 'pause-job', jobId, paused: true });
    const rare = [
      () => this.#backfill(job),
      () => this.createJob(appId),
      () => this.#give(appId, { kind: 'archive-job', jobId }),
      () => this.#give(appId, { kind: 'rerun', runId: random.pick(runs)?.id ?? 0 }),
      () => this.#give(appId, { kind: 'configure-app', capacity: random.pick([null, 2, 5]) }),
      () => this.#pauseAWhile(`app ${job.app}`, appId, { kind: 'configure-app' }),
    ];
    const step = random.pick(STEP_NAMES);
    const action = random.pick(['retry', 'retry', 'done', 'approve', 'reject'] as const);
    if (spec.steps?.[step] && random.chance(0.5)) await this.#give(appId, { kind: 'steer-step', runId, step, action });
    else if (job.archivedAt !== null && random.chance(0.7)) await this.#give(appId, { kind: 'restore-job', jobId });
    else await random.pick<() => Promise<unknown>>([start, start, cancel, cancel, edit, edit, pause, pause, ...rare])();
  }

  async resumeEverything(): Promise<void> {
    const jobs = this.#jobs;
    const apps = new Map(jobs.map(({ appId, app }) => [appId, app]));
    await Promise.all([
      ...[...apps].map(([id, app]) =>
        this.#setPaused(`app ${app}`, id, { kind: 'configure-app', paused: false, capacity: null }),
      ),
      ...jobs.map(({ id, appId }) =>
        this.#setPaused(`job ${id}`, appId, { kind: 'pause-job', jobId: id, paused: false }),
      ),
    ]);
  }

  /** Returns whether they were off already. */
  async switchSchedulesOff(): Promise<boolean> {
    const live = this.#jobs.filter(({ archivedAt, spec }) => archivedAt === null && spec.enabled);
    // The job as it stands may name one that was deleted since, and could then not be saved.
    const spec = jobSpec.parse({ enabled: false, handler: 'h1' });
    await Promise.all(live.map(({ appId, name }) => this.#give(appId, { kind: 'save-job', name, spec })));
    return live.length === 0;
  }

  checkAnswers(): void {
    const { world, database, history } = this.#context;
    const query = `select actor, count(*) as times from belfry_audit where actor like 'user %' group by actor`;
    for (const entry of database.rows<{ actor: string; times: number }>(query)) {
      world.check(entry.times === 1, 'A command takes effect at most once', entry);
      world.check(this.#answers.get(entry.actor) !== 'refused', 'A refused command has no effect', entry);
    }
    for (const id of this.#promisedRuns) world.check(history.runs.has(id), 'A run that was promised exists', id);
  }
}
