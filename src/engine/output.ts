/** What comes out of the engine: changes to store, and effects to perform once they are stored. */
import type { AttemptRef, Delivery, Inquiry } from '../links/link.ts';
import type { Letter } from './events.ts';
import type { JobSpec } from './job-spec.ts';
import type {
  AppRecord,
  AttemptRecord,
  AuditEntry,
  ExecutorRecord,
  JobRecord,
  RunRecord,
  StepRecord,
  TroubleNote,
} from './records.ts';
import type { Attempt, Run } from './state/run.ts';

/** How to reach an executor. The engine knows which token to use, and never the secret. */
export interface Contact {
  readonly address: string;
  readonly tokenId: number | null;
  readonly via: string | null;
}

export type Effect =
  | { readonly kind: 'deliver'; readonly to: Contact; readonly delivery: Delivery; readonly rootId: number }
  | { readonly kind: 'stop'; readonly to: Contact; readonly attempt: AttemptRef }
  | { readonly kind: 'inspect'; readonly to: Contact; readonly attempt: AttemptRef; readonly inquiry: Inquiry }
  | { readonly kind: 'survey'; readonly to: Contact; readonly witness: AttemptRef | null }
  | { readonly kind: 'copy-log'; readonly to: Contact; readonly attempt: AttemptRef; readonly runId: number };

export type RunWithFirstAttempt = RunRecord & { readonly first: AttemptRecord | null };

/** The records are the engine's own and go on changing: copy them out before giving it another event. */
export class Output {
  app: AppRecord | null = null;
  readonly jobs = new Set<JobRecord>();
  readonly versions: { jobId: number; version: number; spec: JobSpec; at: number; by: string }[] = [];
  /** Jobs whose cursor changed in any way. */
  readonly cursors = new Set<JobRecord>();
  /** Jobs whose cursor only stepped to its next instant, which is far cheaper to store. */
  readonly advances: JobRecord[] = [];
  readonly newRuns: RunWithFirstAttempt[] = [];
  readonly changedRuns: RunWithFirstAttempt[] = [];
  /** "Missed" records for instants that are in the future again. */
  readonly voidedRuns: number[] = [];
  /** Changed attempts, apart from the first attempts of the runs above. */
  readonly attempts = new Set<AttemptRecord>();
  readonly steps = new Set<StepRecord>();
  readonly executors = new Set<ExecutorRecord>();
  readonly goneExecutors: string[] = [];
  readonly requests: { jobId: number; key: string; runId: number; at: number }[] = [];
  /** To an app by name, or to this one. */
  readonly letters: { app: string | null; letter: Letter }[] = [];
  readonly audit: AuditEntry[] = [];
  readonly notes: TroubleNote[] = [];
  /** By when jobs must next succeed. */
  readonly deadlines: { jobId: number; dueAt: number | null }[] = [];
  readonly effects: Effect[] = [];
  /** For metrics and traces. Each run or attempt is in each list once in its life. */
  readonly begunRuns: Run[] = [];
  readonly endedRuns: Run[] = [];
  readonly endedAttempts: Attempt[] = [];
}
