import { expect } from 'vitest';
import type { Belfry } from '../support/belfry.ts';
import type { StandIn, StandInOptions } from '../support/xxl-stand-in.ts';
import { type Cluster, eventually } from './cluster.ts';

/** Jobs of one app that each fire every second, and the check that none of their instants was lost or doubled. */
export class SteadyLoad {
  readonly app: string;
  readonly executor: StandIn;
  /** By job name, an instant from which it has been firing. */
  readonly #since: Map<string, number>;

  /** Resolves once a result is stored, from when on the executor's logs count as evidence. */
  static async start(cluster: Cluster, jobs: number, options: StandInOptions & { app: string }) {
    const executor = await cluster.executor(options);
    const spec = { schedule: { cron: '* * * * * ?' }, misfire: 'all', queue: 1000 };
    const since = new Map<string, number>();
    for (let place = 0; place < jobs; place++) {
      const node = cluster.nodes[place % cluster.nodes.length] as Belfry;
      // Go's executor runs one attempt of a handler at a time, so each job has its own.
      const handler = `tick-${place}`;
      executor.handlers[handler] = (call) => executor.handlers.tick?.(call);
      const job = await eventually(() =>
        node.ok('PUT', `/apps/${options.app}/jobs/job-${place}`, { ...spec, handler }),
      );
      since.set(job.name, Date.parse(job.nextAt));
    }
    const load = new SteadyLoad(executor, since);
    await load.firing(cluster.first);
    return load;
  }

  private constructor(executor: StandIn, since: Map<string, number>) {
    this.app = executor.app;
    this.executor = executor;
    this.#since = since;
  }

  /** Waits until an instant that is still to come has succeeded. */
  async firing(via: Belfry) {
    const filter = new URLSearchParams({ app: this.app, state: 'succeeded', from: new Date().toISOString() });
    await eventually(async () => expect((await via.ok('GET', `/runs?${filter}&limit=1`)).items).toHaveLength(1));
  }

  /** Every instant through the coming second must have one run, which succeeded, and one call of its handler. */
  async expectEveryInstantOnce(via: Belfry, { repeats = 0 } = {}) {
    const end = Math.ceil(Math.max(Date.now(), ...this.#since.values()) / 1000) * 1000 + 1000;
    const runs = await eventually(async () => {
      expect(Date.now()).toBeGreaterThan(end - 1000);
      const runs = await via.runs({ app: this.app, before: new Date(end).toISOString() });
      expect(runs.filter(({ state }) => state !== 'succeeded')).toEqual([]);
      for (const [name, since] of this.#since) {
        const planned = runs.filter(({ job }) => job === name).map(({ plannedAt }) => Date.parse(plannedAt));
        const first = Math.min(since, ...planned);
        const seconds = Array.from({ length: (end - first) / 1000 }, (_, second) => first + 1000 * second);
        expect(planned.sort()).toEqual(seconds);
      }
      return runs;
    });
    const called = this.executor.calls.map(({ attemptId }) => attemptId);
    const distinct = new Set(called);
    expect(runs.filter(({ id }) => !distinct.has(id))).toEqual([]);
    expect(called.length - distinct.size).toBeLessThanOrEqual(repeats);
    // A call under an id that history lacks would be a repeat in disguise.
    const recorded = new Set((await via.runs({ app: this.app })).map(({ id }) => id));
    expect(called.filter((id) => !recorded.has(id))).toEqual([]);
    return runs;
  }
}
