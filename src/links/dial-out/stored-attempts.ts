import type { Database } from '../../store/database.ts';

const IDS_PER_QUERY = 1000;

export interface StoredAttempt {
  readonly id: number;
  readonly runId: number;
  readonly app: string;
  readonly state: string | null;
  readonly executor: string | null;
}

/** Looks attempts up by id, whichever node owns their app. A run's first attempt is in the run's own row. */
export async function findAttempts({ lookup }: Database, ids: readonly number[]): Promise<Map<number, StoredAttempt>> {
  const found = new Map<number, StoredAttempt>();
  const runs = lookup
    .selectFrom('belfry_runs as run')
    .innerJoin('belfry_apps as app', 'app.id', 'run.app_id')
    .select(['run.id as runId', 'app.name as app']);
  for (let from = 0; from < ids.length; from += IDS_PER_QUERY) {
    const part = ids.slice(from, from + IDS_PER_QUERY);
    const firsts = await runs
      .select(['run.id', 'run.attempt_state as state', 'run.executor'])
      .where('run.id', 'in', part)
      .execute();
    for (const attempt of firsts) found.set(attempt.id, attempt);

    const rest = part.filter((id) => !found.has(id));
    if (rest.length === 0) continue;
    const others = await runs
      .innerJoin('belfry_attempts as attempt', 'attempt.run_id', 'run.id')
      .select(['attempt.id', 'attempt.attempt_state as state', 'attempt.executor'])
      .where('attempt.id', 'in', rest)
      .execute();
    for (const attempt of others) found.set(attempt.id, attempt);
  }
  return found;
}

/** Which of the attempts that an executor is running the server no longer wants there. */
export async function findUnwanted(
  database: Database,
  app: string,
  address: string,
  ids: readonly number[],
): Promise<number[]> {
  const stored = await findAttempts(database, ids);
  return ids.filter((id) => {
    const attempt = stored.get(id);
    const wanted = attempt?.state === 'sending' || attempt?.state === 'running';
    return !(wanted && attempt.app === app && attempt.executor === address);
  });
}
