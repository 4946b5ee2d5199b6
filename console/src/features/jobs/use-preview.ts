import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { call } from '../../api/client.ts';
import { CALM_MS } from '../../api/queries.ts';
import type { Preview, ScheduleSpec } from '../../api/types.ts';
import { usePreferences } from '../../shared/preferences.tsx';

/** The server reads the schedule, so what is shown is what will fire. */
export function usePreview(schedule: ScheduleSpec, after?: string): UseQueryResult<Preview> {
  const { language } = usePreferences();
  const options = { body: { schedule, after, count: 6 }, headers: { 'accept-language': language } };
  return useQuery({
    queryKey: ['preview', options],
    queryFn: () => call<Preview>('POST', '/schedules/preview', options),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => !state.error && CALM_MS,
  });
}
