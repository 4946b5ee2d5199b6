import type { UseQueryResult } from '@tanstack/react-query';
import { path } from '../../api/client.ts';
import { CALM_MS, useGet } from '../../api/queries.ts';
import type { Run } from '../../api/types.ts';

/** Watches closely until it ends. A late result can still come after that. */
export function useRun(id: string | number): UseQueryResult<Run> {
  return useGet<Run>(path`/runs/${id}`, {}, { every: (run) => (run?.endedAt === null ? 1000 : CALM_MS) });
}
