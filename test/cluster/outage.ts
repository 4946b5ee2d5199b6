import { expect } from 'vitest';
import type { Belfry } from '../support/belfry.ts';
import { type Cluster, eventually, readiness } from './cluster.ts';
import { registerOnce, reportOnce, TAKEN } from './executor-calls.ts';
import { startLongRun } from './long-run.ts';
import type { SteadyLoad } from './steady-load.ts';

interface Outage {
  /** Those that cannot store anything meanwhile. All of them. */
  nodes?: Belfry[];
  begin(): Promise<unknown>;
  end(): Promise<unknown>;
}

let outages = 0;

/**
 * While nothing can be stored, nodes must say that they are not ready, answer heartbeats, and hold the results of
 * executors that never resend. Afterwards they must be ready unaided, with those results and every instant stored.
 */
export async function expectToRideOut(
  cluster: Cluster,
  load: SteadyLoad,
  { nodes = cluster.nodes, begin, end }: Outage,
) {
  // Go's executor keeps no log from which a result could be learnt otherwise.
  const executor = await cluster.executor({ app: `outage-${++outages}`, dialect: 'go' });
  const runs = await Promise.all(
    nodes.map(async (node, place) => ({
      node,
      givesUp: await startLongRun(node, executor, `gives-up-${place}`),
      waits: await startLongRun(node, executor, `waits-${place}`),
    })),
  );

  await begin();
  for (const node of nodes) await eventually(async () => expect(await readiness(node)).toBe(503));
  const answers = runs.map(({ node, waits }) => reportOnce(node, waits.id, 'waited'));
  const hangUp = new AbortController();
  for (const { node, givesUp } of runs) void reportOnce(node, givesUp.id, 'gave up', hangUp.signal);
  for (const node of nodes) {
    expect(await registerOnce(node, executor)).toEqual(TAKEN);
    expect((await fetch(`${node.url}/healthz`)).status).toBe(200);
  }
  expect(await Promise.race([...answers, 'held back'])).toBe('held back');
  hangUp.abort();
  await end();

  for (const answer of answers) expect(await answer).toEqual(TAKEN);
  for (const { node, waits, givesUp } of runs) {
    await eventually(async () => expect(await readiness(node)).toBe(200));
    await waits.expectResult(node, 'waited');
    await givesUp.expectResult(node, 'gave up');
  }
  await load.expectEveryInstantOnce(cluster.first);
}
