import { expect, test } from 'vitest';
import type { AlertSpec } from '../engine/alert-spec.ts';
import type { Channel } from './channels/channel.ts';
import { routesOf } from './routing.ts';

const CHANNELS = [
  { name: 'all', spec: { kind: 'slack', default: true } },
  { name: 'mail', spec: { kind: 'email', default: false, to: ['ops@example.com'] } },
  { name: 'team', spec: { kind: 'wecom', default: false } },
] as Channel[];

const routes = (...jobs: AlertSpec[]) =>
  routesOf(
    jobs.map((alerts, id) => ({ id, alerts })),
    ({ alerts }) => alerts,
    CHANNELS,
  ).map(({ channel, to = [], items }) => [channel.name, ...to, ...items.map(({ id }) => id)].join(' '));

test('default channels serve jobs that name none, or one that does not exist', () => {
  expect(routes({}, { channels: ['team'] }, { channels: ['typo'] }, { channels: [] })).toEqual(['all 0 2', 'team 1']);
});

test('each address gets one mail, of its own jobs only', () => {
  const own = { channels: [], email: ['a@example.com', 'b@example.com'] };
  expect(routes(own, own, { channels: ['mail'], email: ['b@example.com'] })).toEqual([
    'mail a@example.com 0 1',
    'mail b@example.com 0 1 2',
    'mail ops@example.com 2',
  ]);
});
