import type { UseQueryResult } from '@tanstack/react-query';
import type { Channel } from '../../../../src/api/alerts/schemas.ts';
import { path } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';

export const channelPath = (name: string): string => path`/channels/${name}`;

export function useChannels(): UseQueryResult<Channel[]> {
  return useAll<Channel>('/channels');
}
