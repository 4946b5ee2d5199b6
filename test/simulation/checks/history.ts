/** A copy of what is stored, kept up to date commit by commit, and the rules that every commit must keep. */
import type { JobSpec } from '../../../src/engine/job-spec.ts';
import type { AttemptRecord, RunRecord } from '../../../src/engine/records.ts';
import { attemptFromRow, runFromRow } from '../../../src/store/run-rows.ts';
import type { AttemptColumns, RunRow } from '../../../src/store/tables.ts';
import type { SimulatedDatabase } from '../world/database.ts';
import { EPOCH } from '../world/time.ts';
import type { World } from '../world/world.ts';

export const isScheduled = ({ cause }: RunRecord): boolean => cause === 'schedule' || cause === 'catch-up';

export class History {
  readonly runs = new Map<number, RunRecord>();
  readonly attempts = new Map<number, AttemptRecord>();
  readonly #world: World;
  readonly #database: SimulatedDatabase;
  readonly #specs = new Map<number, JobSpec[]>();
  readonly #touched = { belfry_runs: new Set<number>(), belfry_attempts: new Set<number>() };

  constructor(world: World, database: SimulatedDatabase) {
    this.#world = world;
    this.#database = database;
    for (const [table, ids] of Object.entries(this.#touched)) {
      database.sqlite.function(`touch_${table}`, (id) => ids.add(id as number).size);
      for (const [change, row] of Object.entries({ insert: 'new', update: 'new', delete: 'old' })) {
        const action = `select touch_${table}(${row}.id)`;
        database.sqlite.exec(`create temp trigger ${change}_${table} after ${change} on ${table} begin ${action}; end`);
      }
    }
    database.onCommit = () => this.#catchUp();
  }

  get activeRuns(): RunRecord[] {
    return [...this.runs.values()].filter(({ endedAt }) => endedAt === null);
  }

  /** Oldest first. */
  specsOf(jobId: number): JobSpec[] {
    const specs = this.#specs.get(jobId) ?? [];
    this.#specs.set(jobId, specs);
    const query = 'select spec from belfry_job_versions where job_id = ? and version > ? order by version';
    for (const { spec } of this.#database.rows<{ spec: string }>(query, jobId, specs.length))
      specs.push(JSON.parse(spec));
    return specs;
  }

  isWorkflow(run: RunRecord): boolean {
    return run.cause !== 'step' && this.specOf(run).steps !== undefined;
  }

  /** For the run of a step, its workflow's run. Otherwise the run itself. */
  wholeOf(runId: number): RunRecord {
    const run = this.runs.get(runId) as RunRecord;
    return run.cause === 'step' ? this.wholeOf(run.detail?.step?.runId ?? 0) : run;
  }

  specOf({ jobId, version }: RunRecord): JobSpec {
    return this.specsOf(jobId)[version - 1] as JobSpec;
  }

  #catchUp(): void {
    const { belfry_runs: runIds, belfry_attempts: attemptIds } = this.#touched;
    for (const id of runIds) {
      const [row] = this.#database.rows<RunRow>('select * from belfry_runs where id = ?', id);
      this.#takeRun(id, row && runFromRow(row));
      this.#takeAttempt(id, row ? attemptFromRow(row) : null);
    }
    for (const id of attemptIds) {
      const [row] = this.#database.rows<AttemptColumns & { id: number }>(
        'select * from belfry_attempts where id = ?',
        id,
      );
      this.#takeAttempt(id, row ? attemptFromRow(row) : null);
    }
    runIds.clear();
    attemptIds.clear();
  }

  #takeRun(id: number, run: RunRecord | undefined): void {
    const world = this.#world;
    const before = this.runs.get(id);
    if (JSON.stringify(before) === JSON.stringify(run)) return;
    if (!run) {
      const isVoid = before?.state === 'missed' && world.clockSpreadMs > 0;
      world.check(isVoid, 'A run stays in history', before);
      world.note('missed record voided', id);
      this.runs.delete(id);
      return;
    }
    const { jobId, cause, state, reason, plannedAt, listedAt, detail } = run;
    world.note(`run ${state}${reason ? ` (${reason})` : ''}`, [
      id,
      `job ${jobId}`,
      cause,
      plannedAt - EPOCH,
      listedAt - EPOCH,
      detail,
    ]);
    world.check(before?.endedAt == null, 'A final state never changes', { before, run });
    world.check(
      (state === 'waiting' || state === 'running') === (run.endedAt === null),
      'A final state has an end',
      run,
    );
    world.check(reason !== null || state === 'running' || state === 'succeeded', 'A state has its reason', run);
    this.runs.set(id, run);
  }

  #takeAttempt(id: number, attempt: AttemptRecord | null): void {
    const before = this.attempts.get(id);
    if (JSON.stringify(before ?? null) === JSON.stringify(attempt)) return;
    this.#world.check(attempt, 'An attempt stays in history', before);
    if (!attempt) return;
    const { runId, shard, executor, sentAt, state, late } = attempt;
    this.#world.note(late ? 'late result kept' : `attempt ${state}`, [
      id,
      `run ${runId}`,
      shard,
      executor,
      sentAt - EPOCH,
    ]);
    const kept = before?.state === state && before.message === attempt.message && (late || !before.late);
    this.#world.check(before?.endedAt == null || kept, 'A final state never changes', { before, attempt });
    this.attempts.set(id, attempt);
  }
}
