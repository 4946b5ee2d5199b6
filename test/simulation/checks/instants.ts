/**
 * Every planned instant is in history exactly once. The instants are worked out here by arithmetic of this file's own,
 * from the changes to each job that the audit trail shows.
 */
import type { JobSpec } from '../../../src/engine/job-spec.ts';
import type { RunRecord } from '../../../src/engine/records.ts';
import type { SimulatedDatabase } from '../world/database.ts';
import { EPOCH } from '../world/time.ts';
import type { World } from '../world/world.ts';
import { type History, isScheduled } from './history.ts';

/** `first`, and every `period` after it, through `last`. */
interface Beat {
  readonly first: number;
  readonly period: number;
  readonly last: number;
}

/** A time in which a job kept to one beat: (from, through]. */
interface Term {
  readonly beat: Beat;
  readonly from: number;
  through: number;
}

const seconds = (duration: unknown): number => 1000 * Number.parseInt(String(duration), 10);

/** Knows only the forms that the workload writes. Null for a fixed delay, whose instants are not planned ahead. */
function beatOf(schedule: JobSpec['schedule'], savedAt: number): Beat | null {
  const last = schedule?.end ? Date.parse(schedule.end) : Infinity;
  if (schedule?.at) return { first: Date.parse(schedule.at), period: 1, last: Date.parse(schedule.at) };
  if (schedule?.every) {
    const period = seconds(schedule.every);
    return { first: schedule.from ? Date.parse(schedule.from) : savedAt + period, period, last };
  }
  const [, inMinutes, step] = /^(0 )?0\/(\d+) /.exec(schedule?.cron ?? '') ?? [];
  return step ? { first: 0, period: seconds(step) * (inMinutes ? 60 : 1), last } : null;
}

function instantsIn({ first, period, last }: Beat, after: number, through: number): number[] {
  const instants: number[] = [];
  const start = first + period * Math.max(0, Math.floor((after - first) / period) + 1);
  for (let at = start; at <= Math.min(through, last); at += period) instants.push(at);
  return instants;
}

function readChanges(changes: { at: number; after: string | null }[]): { terms: Term[]; beats: (Beat | null)[] } {
  const terms: Term[] = [];
  const beats: (Beat | null)[] = [];
  let beat: Beat | null = null;
  let written: string | undefined;
  for (const { at, after } of changes) {
    const job: (JobSpec & { version: number }) | null = JSON.parse(after ?? 'null');
    if (job) {
      if (JSON.stringify(job.schedule) !== written) beat = beatOf(job.schedule, at);
      written = JSON.stringify(job.schedule);
      beats[job.version] = beat;
    }
    const open = terms.find(({ through }) => through === Infinity);
    if (job?.enabled && open?.beat === beat) continue;
    if (open) open.through = at;
    if (job?.enabled && beat) terms.push({ beat, from: at, through: Infinity });
  }
  return { terms, beats };
}

/** When every clock was right. */
export interface SureTimes {
  /** These jobs were made before any clock went wrong. */
  readonly firstJobs: readonly number[];
  /** No clock showed this time, or a later one, while it was wrong. */
  readonly from: number;
}

/** Call it once every job is switched off. */
export function checkInstants(world: World, database: SimulatedDatabase, history: History, sure: SureTimes): void {
  // Where clocks disagreed, so do the instants near a change: those may be there or not, but never twice.
  const slack = world.clockSpreadMs;
  const jobs = database.rows<{ id: number; app_id: number; name: string; created_at: number }>(
    'select * from belfry_jobs',
  );
  const scheduled = [...history.runs.values()].filter(isScheduled);
  for (const { id, app_id, name, created_at } of jobs) {
    const { terms, beats } = readChanges(
      database.rows(
        `select at, after_value as after from belfry_audit where app_id = ? and target = ?
         and action in ('job.create', 'job.edit', 'job.delete', 'job.restore') order by id`,
        app_id,
        name,
      ),
    );
    const recorded = new Map<number, RunRecord>();
    for (const run of scheduled.filter(({ jobId }) => jobId === id)) {
      const beat = beats[run.version];
      if (!beat) continue;
      const instants = instantsIn(beat, run.plannedAt - 1, run.listedAt);
      world.check(instants.length === (run.detail?.count ?? 1), 'A record counts its instants', run);
      for (const at of instants) {
        world.check(!recorded.has(at), 'No instant is recorded twice', [recorded.get(at), run]);
        const isPlanned = terms.some(
          (term) => term.beat === beat && at > term.from - slack && at <= term.through + slack,
        );
        world.check(isPlanned, 'Only planned instants are recorded', run);
        recorded.set(at, run);
      }
    }
    for (const { beat, from, through } of terms) {
      world.check(through !== Infinity, 'Every job was switched off', id);
      if (through === Infinity) return;
      const isFirst = from === created_at && sure.firstJobs.includes(id);
      const start = isFirst ? from : from + slack;
      const missing = instantsIn(beat, start, through >= sure.from ? through : through - slack).filter(
        (at) => !recorded.has(at),
      );
      world.check(missing.length === 0, 'Every planned instant is recorded', {
        job: id,
        at: missing.map((at) => at - EPOCH),
      });
    }
  }
}
