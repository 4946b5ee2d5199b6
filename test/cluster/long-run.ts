import { expect } from 'vitest';
import type { Belfry } from '../support/belfry.ts';
import { type StandIn, untilKilled } from '../support/xxl-stand-in.ts';
import { eventually } from './cluster.ts';

/** Starts a run whose handler never returns, so that the test can report for it. */
export async function startLongRun(via: Belfry, executor: StandIn, name = 'long') {
  executor.handlers[name] = untilKilled;
  await via.ok('PUT', `/apps/${executor.app}/jobs/${name}`, { handler: name });
  const { id } = await via.ok('POST', `/apps/${executor.app}/jobs/${name}/runs`, {});
  const expectAttempt = (node: Belfry, attempt: object) =>
    eventually(async () => expect(await node.ok('GET', `/runs/${id}`)).toMatchObject({ attempts: [attempt] }));
  await expectAttempt(via, { state: 'running' });
  return {
    id: id as number,
    expectResult: (node: Belfry, message: string) => expectAttempt(node, { state: 'succeeded', message }),
  };
}
