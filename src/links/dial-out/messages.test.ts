import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '../../problem.ts';
import { readMessage } from './messages.ts';

const SOUND = [
  {
    type: 'hello',
    app: 'shop',
    address: 'dial-out:a',
    offers: { handlers: ['a'], scripts: [], http: false },
    labels: {},
  },
  {
    type: 'report',
    seq: 1,
    logs: [{ id: 1, chunks: [{ line: 1, text: 'a\n' }] }],
    results: [{ id: 1, outcome: 'failed' }],
  },
  { type: 'answer', seq: 1, declined: [{ id: 1, why: 'busy', message: '' }], standings: ['absent'] },
  { type: 'pong', seq: 1, now: 0, running: [1] },
  { type: 'declare', jobs: [{ handler: 'a', settings: {} }] },
];

test.each(SOUND)('reads a $type, and ignores a field that it does not know', (message) => {
  expect(readMessage(JSON.stringify({ ...message, novel: 1 }))).toEqual(message);
});

test('any value in any field is either read as it is, or refused by name', () => {
  const places = SOUND.flatMap((message) => Object.keys(message).map((field) => [message, field]));
  fc.assert(
    fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), ([message, field], value) => {
      const frame = JSON.stringify({ ...message, [field]: value });
      let read: unknown;
      try {
        read = readMessage(frame);
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
        expect(error.message).toMatch(new RegExp(`^${field}[.:]`));
        return;
      }
      expect(read).toEqual(JSON.parse(frame));
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test('a frame is counted before it is parsed', () => {
  const frame = JSON.stringify({ type: 'pong', seq: 1, now: 0, running: new Array(500_000).fill(1) });
  expect(() => readMessage(frame)).toThrow('over the limit of 500000 JSON values');
});
