import { Problem } from '../../problem.ts';
import { compileSchedule } from '../../schedule/compile.ts';
import type { Schedule } from '../../schedule/schedule.ts';
import { type Definition, define } from '../definition.ts';
import type { JobSpec } from '../job-spec.ts';
import type { Cursor, JobRecord } from '../records.ts';
import type { Run } from './run.ts';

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

  constructor(record: JobRecord, zone: string) {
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
    this.schedule = readSchedule(record, zone);
    this.turn = record.id;
  }

  /** Whether it is meant to fire, pauses aside. */
  get isLive(): boolean {
    return this.spec.enabled && this.archivedAt === null;
  }

  /** A copy, so that callers may end runs as they go. */
  activeRuns(): Run[] {
    return [...this.started, ...this.queue, ...(this.delayed ?? [])];
  }
}

/** A corrupt schedule must cost only its own job, which records the fault at its next instant. */
export function readSchedule(job: Pick<JobRecord, 'spec' | 'anchorAt'>, zone: string): Schedule | null {
  try {
    return job.spec.schedule ? compileSchedule(job.spec.schedule, { zone, anchor: job.anchorAt }) : null;
  } catch (error) {
    if (error instanceof Problem) return null;
    throw error;
  }
}
