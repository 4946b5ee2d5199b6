import { LIVE_MS, useGet } from '../../api/queries.ts';
import type { Run, Shard } from '../../api/types.ts';
import { runPath } from '../../shared/links.tsx';

/** A run brings only its first attempts along, so those of a chosen shard are fetched apart. */
export function useShard(run: Run, shard: string | undefined): Shard | undefined {
  const polling = { enabled: shard !== undefined, every: run.endedAt ? false : LIVE_MS } as const;
  return useGet<Shard>(`${runPath(run.id)}/shards/${Number(shard)}`, { at: run.state }, polling).data;
}
