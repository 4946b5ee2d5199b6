import { hash } from 'node:crypto';

const POINTS_PER_MEMBER = 100;

function position(text: string): number {
  return hash('md5', text, 'buffer').readUInt32LE(0);
}

/**
 * Consistent hashing. The hash and the names of the points are those that XXL-JOB uses,
 * so that a job which moves to Belfry stays on the executor that holds its local state.
 */
export class HashRing<Member extends { readonly address: string }> {
  readonly #points: (readonly [position: number, member: Member])[];

  constructor(members: readonly Member[]) {
    const points = new Map<number, Member>();
    for (const member of members) {
      for (let i = 0; i < POINTS_PER_MEMBER; i++) points.set(position(`SHARD-${member.address}-NODE-${i}`), member);
    }
    this.#points = [...points].sort(([a], [b]) => a - b);
  }

  /** The first acceptable member at or after the key, wrapping round. */
  find(key: string, accept: (member: Member) => boolean): Member | undefined {
    const points = this.#points;
    const wanted = position(key);
    let low = 0;
    for (let high = points.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((points[middle]?.[0] ?? 0) < wanted) low = middle + 1;
      else high = middle;
    }
    for (let step = 0; step < points.length; step++) {
      const member = points[(low + step) % points.length]?.[1];
      if (member && accept(member)) return member;
    }
    return undefined;
  }
}
