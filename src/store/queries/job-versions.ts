import type { Reader } from './reader.ts';
import { readSpec, type StoredSpec } from './stored-spec.ts';

export interface VersionEntry {
  version: number;
  savedAt: number;
  savedBy: string;
}

const ENTRY = ['version', 'saved_at as savedAt', 'saved_by as savedBy'] as const;

/** Newest first. */
export function readVersions(db: Reader, jobId: number, below: number, limit: number): Promise<VersionEntry[]> {
  return db
    .selectFrom('belfry_job_versions')
    .select(ENTRY)
    .where('job_id', '=', jobId)
    .where('version', '<', below)
    .orderBy('version', 'desc')
    .limit(limit)
    .execute();
}

export async function findVersion(
  db: Reader,
  jobId: number,
  version: number,
): Promise<(VersionEntry & StoredSpec) | undefined> {
  const row = await db
    .selectFrom('belfry_job_versions')
    .select([...ENTRY, 'spec'])
    .where('job_id', '=', jobId)
    .where('version', '=', version)
    .executeTakeFirst();
  return row && { ...row, ...readSpec(row.spec) };
}
