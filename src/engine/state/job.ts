import { Problem } from '../../problem.ts';
import { compileSchedule } from '../../schedule/compile.ts';
import type { Schedule, ScheduleSetting } from '../../schedule/schedule.ts';
import { type Definition, define, type StepDefinition } from '../definition.ts';
import type { JobSpec } from '../job-spec.ts';
import type { Cursor, JobRecord } from '../records.ts';
import type { Run } from './run.ts';

/** Executors know a step by a job id of its own. These lie above all real ones, and within the 31 bits allowed. */
const FIRST_STEP_ID = 2 ** 30;
const IDS_PER_WORKFLOW = 256;

export class Job implements JobRecord {
  readonly id: number;
  readonly name: string;
  version: number;
  spec: JobSpec;
  paused: boolean;
  anchorAt: number;
  readonly createdAt: number;
  updatedAt: number;
  archivedAt: number | null;
  readonly cursor: Cursor;

  definition: Definition;
  /** Null if it has none, or if the stored one cannot be read. */
  schedule: Schedule | null;
  /** Runs that are not due yet. */
  delayed: Set<Run> | null = null;
  /** Runs that are due and wait for their turn, oldest first. */
  readonly queue: Run[] = [];
  /** A backfill's runs, which take a turn only when the queue is empty. */
  backlog: Run[] | null = null;
  /** Runs that have their turn, oldest first. */
  readonly started: Run[] = [];
  /** Whether it is in the app's list of jobs to dispatch. */
  stirred = false;
  /** When it is next to be dispatched again, if a timer is set. */
  revisitAt = Infinity;
  /** Since when it has had no executor. */
  starvedSince: number | null = null;
  /** Where round robin stands. Starting from the id spreads jobs that fire together. */
  turn: number;
  /** For `lfu`, each executor's count of uses; for `lru`, the turn of its last. */
  usage: Map<string, number> | null = null;

  /** A workflow has a job in memory for each step, which routes the step's runs. It is never stored. */
  stepJobs: Map<number, Job> | null = null;
  /** For such a job, the workflow. */
  workflow: Job | null = null;

  constructor(record: JobRecord, setting: ScheduleSetting) {
    this.id = record.id;
    this.name = record.name;
    this.version = record.version;
    this.spec = record.spec;
    this.paused = record.paused;
    this.anchorAt = record.anchorAt;
    this.createdAt = record.createdAt;
    this.updatedAt = record.updatedAt;
    this.archivedAt = record.archivedAt;
    this.cursor = record.cursor;
    this.definition = define(record.version, record.spec, record.updatedAt);
    this.schedule = readSchedule(record, setting);
    this.turn = record.id;
  }

  /** Whether it is meant to fire, pauses aside. */
  get isLive(): boolean {
    return this.spec.enabled && this.archivedAt === null;
  }

  /** A copy, so that callers may end runs as they go. */
  activeRuns(): Run[] {
    return [...this.started, ...this.queue, ...(this.delayed ?? []), ...(this.backlog ?? [])];
  }

  get isIdle(): boolean {
    return this.started.length === 0 && this.queue.length === 0 && !this.delayed?.size && !this.backlog?.length;
  }

  /** An active run of the job or of one of its steps. */
  findRun(runId: number): Run | undefined {
    return this.withSteps()
      .flatMap((job) => job.activeRuns())
      .find(({ id }) => id === runId);
  }

  withSteps(): Job[] {
    return [this, ...(this.stepJobs?.values() ?? [])];
  }

  stepJob({ index, definition }: StepDefinition): Job {
    this.stepJobs ??= new Map();
    let job = this.stepJobs.get(index);
    if (!job) {
      const id = FIRST_STEP_ID + ((this.id * IDS_PER_WORKFLOW + index) % FIRST_STEP_ID);
      const spec = { ...definition.spec, enabled: true, schedule: undefined };
      job = new Job({ ...this, id, spec, paused: false, archivedAt: null, cursor: blankCursor(0) }, { zone: 'UTC' });
      job.workflow = this;
      this.stepJobs.set(index, job);
    }
    return job;
  }
}

export function blankCursor(movedAt: number): Cursor {
  return { nextAt: null, wakeAt: null, movedAt, pausedFrom: null, spent: null, lingering: null, trouble: null };
}

/** A corrupt schedule must cost only its own job, which records the fault at its next instant. */
export function readSchedule(
  job: Pick<JobRecord, 'spec' | 'anchorAt'>,
  { zone, calendars }: ScheduleSetting,
): Schedule | null {
  try {
    return job.spec.schedule ? compileSchedule(job.spec.schedule, { zone, calendars, anchor: job.anchorAt }) : null;
  } catch (error) {
    if (error instanceof Problem) return null;
    throw error;
  }
}
