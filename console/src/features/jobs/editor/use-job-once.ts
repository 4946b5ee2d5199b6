import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { call } from '../../../api/client.ts';
import type { Job } from '../../../api/types.ts';
import { jobPath } from '../../../shared/links.tsx';

/** The job as it is now: an edit must not begin from a remembered copy. */
export function useJobOnce(job: { app: string; name: string }): UseQueryResult<Job> {
  return useQuery({
    queryKey: ['to-edit', jobPath(job)],
    queryFn: () => call<Job>('GET', jobPath(job)),
    gcTime: 0,
    staleTime: 'static',
  });
}
