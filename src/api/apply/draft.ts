/** What a plan is worked out on: each app as it is, beside what the files make of it. */
import type { JobSpec } from '../../engine/job-spec.ts';
import type { CurrentJob } from '../../store/queries/applied.ts';
import type { StoredApp } from '../../store/queries/apps.ts';
import type { Plan } from './schemas.ts';

export interface Edit {
  name: string;
  /** Undefined to delete it. */
  spec: JobSpec | undefined;
  /** Its stored definition, if it has one, deleted or not. */
  before: JobSpec | undefined;
  current: CurrentJob | undefined;
  /** It overwrites an edit that was made on the server. */
  forced?: boolean;
}

export interface AppDraft {
  name: string;
  /** Undefined if it is still to be created. */
  stored: StoredApp | undefined;
  current: Map<string, CurrentJob>;
  /** The jobs in the files. Null for one with a fault. */
  listed: Map<string, JobSpec | null>;
  edits: Edit[];
  /** Jobs that are as the files say, and were last saved some other way. */
  adopted: CurrentJob[];
}

export interface Draft {
  apps: Map<string, AppDraft>;
  plan: Plan;
}

export function isPresent(job: CurrentJob | undefined): job is CurrentJob {
  return job?.archived_at === null;
}
