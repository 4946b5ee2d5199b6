import { isDeepStrictEqual } from 'node:util';
import type { DeclaredJob } from '../../../executor/src/dial-out/protocol.ts';
import type { JobSettings } from '../../../executor/src/handler.ts';
import type { Actor } from '../../engine/commands.ts';
import { jobSpec, nameSpec } from '../../engine/job-spec.ts';
import type { Scheduler } from '../../node/scheduler.ts';
import { Problem } from '../../problem.ts';
import type { Database } from '../../store/database.ts';
import { describeFault } from './messages.ts';

/** Signs the versions that code declared. */
export const CODE_AUTHOR = '(executor code)';

/** Only these: an executor's token must not be enough to run scripts, start other apps' jobs or direct alerts. */
const DECLARABLE = new Set<string>([
  'description',
  'owner',
  'tags',
  'enabled',
  'schedule',
  'param',
  'template',
  'route',
  'labels',
  'shards',
  'concurrency',
  'overlap',
  'queue',
  'misfire',
  'grace',
  'timeout',
  'retry',
] satisfies (keyof JobSettings | 'schedule')[]);

export interface DeclarationParts {
  readonly scheduler: Pick<Scheduler, 'ensureApp' | 'command'>;
  readonly database: Database;
}

/**
 * Creates and updates the jobs that an executor declares, and resolves to a warning for each that it did not.
 * Rejects if it should be tried again: the database is down, or another executor is declaring the same.
 */
export async function declareJobs(
  parts: DeclarationParts,
  app: string,
  address: string,
  jobs: readonly DeclaredJob[],
): Promise<string[]> {
  const by: Actor = { name: CODE_AUTHOR, origin: address, reason: null };
  const appId = await parts.scheduler.ensureApp(app, by);
  const warnings: string[] = [];
  for (const job of jobs) {
    const obstacle = await declareJob(parts, appId, job, by).catch((error) => {
      if (error instanceof Problem && ['invalid', 'too-large'].includes(error.kind)) return error.message;
      throw error;
    });
    if (obstacle) warnings.push(`The job "${job.handler}" is not saved as the code declares it: ${obstacle}`);
  }
  return warnings;
}

async function declareJob(
  { scheduler, database }: DeclarationParts,
  appId: number,
  { handler: name, settings }: DeclaredJob,
  by: Actor,
): Promise<string | null> {
  const reserved = Object.keys(settings).find((key) => !DECLARABLE.has(key));
  if (reserved !== undefined) return `code may not set "${reserved}". It may set ${[...DECLARABLE].join(', ')}.`;
  const named = nameSpec.safeParse(name);
  if (!named.success) return `a job's name ${describeFault(named.error)}.`;
  const parsed = jobSpec.safeParse({ ...settings, handler: name });
  if (!parsed.success) return describeFault(parsed.error);

  const current = await database.lookup
    .selectFrom('belfry_jobs')
    .select(['id', 'version', 'spec', 'archived_at'])
    .where('app_id', '=', appId)
    .where('name', '=', name)
    .executeTakeFirst();
  if (current) {
    if (current.archived_at !== null)
      return 'it was deleted on the server. Restore it there, or remove it from the code.';
    if (isSameSpec(current.spec, JSON.stringify(parsed.data))) return null;
    const lastDeclared = await database.lookup
      .selectFrom('belfry_job_versions')
      .select(['version', 'spec'])
      .where('job_id', '=', current.id)
      .where('saved_by', '=', CODE_AUTHOR)
      .orderBy('version', 'desc')
      .limit(1)
      .executeTakeFirst();
    if (!lastDeclared) return 'a job of that name was made on the server, and is kept.';
    // Another executor saved it between the two reads.
    if (lastDeclared.version > current.version)
      throw new Problem('conflict', 'version-conflict', 'The job has just changed.');
    if (!isSameSpec(current.spec, lastDeclared.spec)) {
      return `it was edited on the server, and the edit is kept. Go back to version ${lastDeclared.version} to undo it.`;
    }
  }
  await scheduler.command(
    appId,
    { kind: 'save-job', name, spec: parsed.data, expectVersion: current?.version ?? 0 },
    by,
  );
  return null;
}

function isSameSpec(one: string, other: string): boolean {
  return isDeepStrictEqual(JSON.parse(one), JSON.parse(other));
}
