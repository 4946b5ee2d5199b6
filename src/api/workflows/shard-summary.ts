import type { AttemptRecord, RunRecord } from '../../engine/records.ts';
import { iso } from '../rest/convert.ts';
import { type NotableShard, SHARD_LETTERS, type ShardState, type Shards } from './schemas.ts';

const NOTABLE = 50;

const STATE_OF_ATTEMPT: Record<AttemptRecord['state'], ShardState | null> = {
  unsent: null,
  sending: 'running',
  running: 'running',
  stopping: 'running',
  succeeded: 'succeeded',
  failed: 'failed',
  'timed-out': 'failed',
  lost: 'failed',
  cancelled: 'cancelled',
};

/** `latest` has the latest attempt of each shard that has had one. */
export function summariseShards(run: RunRecord, latest: ReadonlyMap<number, AttemptRecord>, now: number): Shards {
  const { shards: total = 1, inherited = [], skippedShards = [] } = run.detail ?? {};
  const states = new Array<ShardState>(total).fill(stateWithoutAttempt(run));
  for (const shard of inherited) states[shard] = 'inherited';
  for (const shard of skippedShards) states[shard] = 'skipped';
  const attempts: Partial<Record<ShardState, AttemptRecord[]>> = { running: [], succeeded: [], failed: [] };
  for (const attempt of latest.values()) {
    const state = STATE_OF_ATTEMPT[attempt.state];
    if (!state) continue;
    states[attempt.shard] = state;
    attempts[state]?.push(attempt);
  }
  const counts = Object.fromEntries(Object.keys(SHARD_LETTERS).map((state) => [state, 0])) as Shards['counts'];
  for (const state of states) counts[state]++;

  const msOf = ({ sentAt, endedAt }: AttemptRecord): number => Math.max(0, (endedAt ?? now) - sentAt);
  const longestFirst = (some: AttemptRecord[] = []): AttemptRecord[] => some.sort((a, b) => msOf(b) - msOf(a));
  const notable = (some: AttemptRecord[] = []): NotableShard[] =>
    some.slice(0, NOTABLE).map((attempt) => {
      const { id, shard, number, executor, reason, sentAt } = attempt;
      const state = attempt.state as NotableShard['state'];
      return { attempt: id, shard, number, executor, state, reason, sentAt: iso(sentAt), ms: msOf(attempt) };
    });
  const succeeded = longestFirst(attempts.succeeded);
  const median = succeeded[succeeded.length >> 1];
  return {
    total,
    counts,
    states: states.map((state) => SHARD_LETTERS[state]).join(''),
    medianMs: median ? msOf(median) : null,
    stragglers: notable(longestFirst(attempts.running)),
    slowest: notable(succeeded),
    failed: notable(attempts.failed),
  };
}

function stateWithoutAttempt({ state }: RunRecord): ShardState {
  if (state === 'running') return 'waiting';
  return state === 'missed' ? 'skipped' : state;
}
