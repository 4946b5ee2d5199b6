import type { Ownership } from '../store/leases.ts';

/** A node with less than this left of its lease has missed a renewal, and is not counted on. */
const FRESH_MS = 2500;

export interface Moves {
  /** Apps with no living owner that this node should take, best first; it may stop after `claims` successes. */
  readonly orphans: Ownership['leases'];
  readonly claims: number;
  /** How many of its apps it should let go. */
  readonly surplus: number;
}

/**
 * Spreads apps evenly by count. Every node works out the same quotas from the same rows,
 * and those that have most get the larger ones, so that as few apps as possible move.
 */
export function planMoves({ now, nodes, leases }: Ownership, self: string): Moves {
  const counts = new Map(nodes.map(({ id }) => [id, 0]));
  const orphans = leases.filter(({ node_id: owner }) => {
    const count = counts.get(owner ?? '');
    if (count !== undefined) counts.set(owner ?? '', count + 1);
    return count === undefined;
  });
  const owned = (id: string): number => counts.get(id) ?? 0;
  const ranked = nodes
    .filter(({ id, expires_at }) => id === self || expires_at - now >= FRESH_MS)
    .map(({ id }) => id)
    .sort((a, b) => owned(b) - owned(a) || (a < b ? -1 : 1));
  const rank = ranked.indexOf(self);
  if (rank < 0) return { orphans, claims: 0, surplus: 0 };

  const quota = Math.floor(leases.length / ranked.length) + (rank < leases.length % ranked.length ? 1 : 0);
  // Nodes start at different places, so that they seldom race for one app.
  const start = Math.floor((rank * orphans.length) / ranked.length);
  return {
    orphans: [...orphans.slice(start), ...orphans.slice(0, start)],
    claims: Math.max(0, quota - owned(self)),
    surplus: Math.max(0, owned(self) - quota),
  };
}
