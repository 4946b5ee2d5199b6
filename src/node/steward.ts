import { setTimeout as sleep } from 'node:timers/promises';
import { readHold } from '../store/installation.ts';
import { moveLease, type Ownership, readOwnership, removeNodeIfExpired } from '../store/leases.ts';
import { planMoves } from './balance.ts';
import { Duty } from './duty.ts';
import { type Lease, RENEW_MS } from './lease.ts';
import { Owner, type OwnerContext } from './owner.ts';

/** How long a hand-over waits for deliveries under way, and then for those that it withholds. */
const DRAIN_MS = 300;
/** How long a node that has left stays for the answers to deliveries that it wrote. */
const LAST_RECEIPTS_MS = 10_000;
const MOVES_AT_ONCE = 16;
/** With no other node, nothing changes that this one is not told of. */
const SOLO_REVIEW_MS = 4000;

export interface StewardContext extends Omit<OwnerContext, 'onLost'> {
  readonly owners: Map<number, Owner>;
  readonly lease: Lease;
  announceRebalance(nodeIds: readonly string[]): Promise<void>;
}

/** Decides which apps this node owns: takes those of dead nodes, and lets some go when others have too few. */
export class Steward {
  /** How far this node's clock is ahead of the database's. */
  clockSkewMs = 0;
  readonly #context: StewardContext;
  readonly #duty: Duty;
  #peers: string[] = [];
  #leaving = false;

  constructor(context: StewardContext) {
    this.#context = context;
    this.#duty = new Duty('see which apps this node should own', context.log, () => this.#review());
  }

  get isHealthy(): boolean {
    return !this.#duty.isFailing && !this.#leaving;
  }

  /** One node of the cluster does the chores that need doing only once. */
  get doesChores(): boolean {
    return this.#peers.every((id) => id > this.#context.nodeId);
  }

  reviewNow(): void {
    this.#duty.wake();
  }

  /** For an app whose lease names this node. */
  adopt(appId: number): void {
    const { owners } = this.#context;
    if (owners.has(appId) || this.#leaving) return;
    owners.set(appId, new Owner(appId, { ...this.#context, onLost: (owner) => this.drop(owner) }));
  }

  drop(owner: Owner): void {
    if (this.#context.owners.get(owner.appId) === owner) this.#context.owners.delete(owner.appId);
    owner.close();
  }

  async #review(): Promise<number> {
    const { database, nodeId, owners, lease, clock } = this.#context;
    for (const owner of owners.values()) owner.tend();
    const before = [...owners.values()];
    const askedAt = clock.now();
    const ownership = await readOwnership(database);
    // The database read its clock at some time during the query, so a slow answer is no skew.
    this.clockSkewMs = lease.isSolo ? 0 : Math.min(Math.max(ownership.now, askedAt), clock.now()) - ownership.now;
    this.#peers = ownership.nodes.map(({ id }) => id).filter((id) => id !== nodeId);
    if (!lease.isValid) return RENEW_MS / 4;

    const mine = new Set(ownership.leases.filter(({ node_id }) => node_id === nodeId).map(({ app_id }) => app_id));
    for (const owner of before) if (!mine.has(owner.appId)) this.drop(owner);
    for (const appId of mine) this.adopt(appId);
    await this.#followHold();
    if (await this.#buryDead(ownership)) return 0;
    return (await this.#rebalance(ownership)) ? 0 : this.#untilNextReview(ownership);
  }

  /** Looks again as soon as a silent node's lease runs out. */
  #untilNextReview({ now, nodes }: Ownership): number {
    const left = nodes.map(({ expires_at }) => expires_at - now + 10);
    return this.#context.lease.isSolo ? SOLO_REVIEW_MS : Math.max(100, Math.min(RENEW_MS, ...left));
  }

  async #followHold(): Promise<void> {
    const held = [...this.#context.owners.values()].filter(({ engine }) => engine?.isHeld);
    if (held.length === 0) return;
    const hold = await readHold(this.#context.database);
    for (const owner of held) owner.hear({ kind: 'hold-changed', hold });
  }

  async #buryDead({ now, nodes }: Ownership): Promise<boolean> {
    const { database, lease, log, nodeId } = this.#context;
    const dead = lease.mayJudgeOthers ? nodes.filter(({ id, expires_at }) => expires_at < now && id !== nodeId) : [];
    for (const { id } of dead) {
      log.warn({ node: id }, "another node's lease ran out; its apps will move");
      await removeNodeIfExpired(database, id);
    }
    if (dead.length > 0) await this.#context.announceRebalance(this.#peers);
    return dead.length > 0;
  }

  /** Returns whether there may be more to claim. */
  async #rebalance(ownership: Ownership): Promise<boolean> {
    const { database, nodeId, owners } = this.#context;
    const { orphans, claims, surplus } = planMoves(ownership, nodeId);
    const wanted = orphans.slice(0, Math.min(claims, MOVES_AT_ONCE));
    await Promise.all(
      wanted.map(async ({ app_id, fence }) => (await moveLease(database, app_id, fence, nodeId)) && this.adopt(app_id)),
    );
    const settled = [...owners.values()].filter(({ engine }) => engine !== null);
    if (surplus > 0) await this.#handOver(settled.slice(-Math.min(surplus, MOVES_AT_ONCE)));
    return wanted.length > 0;
  }

  async #handOver(owners: Owner[]): Promise<void> {
    await this.#windDown(owners);
    await Promise.all(owners.map(({ appId, fence }) => moveLease(this.#context.database, appId, fence, null)));
    await this.#context.announceRebalance(this.#peers);
  }

  /** Lets deliveries under way finish and stores their receipts, so that the next owner inherits no doubt. */
  async #windDown(owners: Owner[]): Promise<void> {
    await Promise.all(
      owners.map(async (owner) => {
        owner.isLeaving = true;
        await owner.flushed();
        const deadline = performance.now() + DRAIN_MS;
        while (owner.delivering > 0 && performance.now() < deadline) {
          owner.isMuted = performance.now() > deadline - DRAIN_MS / 2;
          await sleep(5);
        }
        owner.use((engine) => engine.prepareHandover());
        await owner.flushed();
        this.drop(owner);
      }),
    );
  }

  /** Gives up every app, and tells the other nodes at once. */
  async leave(): Promise<void> {
    this.#leaving = true;
    await this.#duty.stop();
    const owners = [...this.#context.owners.values()];
    await this.#windDown(owners);
    await this.#context.lease.giveUp();
    await this.#context.announceRebalance(this.#peers);
    // Only this node can hear a slow executor refuse, and not every executor can tell the next owner afterwards.
    const deadline = performance.now() + LAST_RECEIPTS_MS;
    while (owners.some(({ delivering }) => delivering > 0) && performance.now() < deadline) await sleep(20);
  }
}
