import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Problem } from '../problem.ts';
import { durationMs, durationSpec } from './duration.ts';

test.each([
  ['500ms', 500],
  ['10s', 10_000],
  ['1h30m', 5_400_000],
  [' 1 H 30 M ', 5_400_000],
  ['1.5h', 5_400_000],
  ['30d', 2_592_000_000],
  ['2w', 1_209_600_000],
  ['１０ｓ', 10_000],
  ['90', 90_000],
  [90, 90_000],
  [0.25, 250],
  [0, 0],
  ['3650d', 315_360_000_000],
])('%j is %d ms, and stays as written', (value, ms) => {
  expect(durationMs(value)).toBe(ms);
  expect(durationSpec.parse(value)).toBe(value);
});

test.each([
  ...['', 's', '1h30', '1 0s', '-5s', '1e3', '1y', '1mo', -1, Number.NaN, null, {}].map((bad) => [
    bad,
    /such as 500ms/,
  ]),
  ['3651d', /at most 3650d/],
  ['0.1ms', /0 or at least 1ms/],
])('refuses %j', (value, message) => {
  expect(durationSpec.safeParse(value).error.issues[0].message).toMatch(message);
  expect(() => durationMs(value)).toThrow(message);
});

test('takes a default, and can be described as output', () => {
  const spec = durationSpec.default('10s');
  expect(spec.parse(undefined)).toBe('10s');
  expect(z.toJSONSchema(spec, { io: 'output' })).toMatchObject({ default: '10s' });
});

test('the schema accepts exactly what has a value', () => {
  const text = fc.string({ unit: fc.constantFrom(...'019. msdhwx-'), maxLength: 7 });
  fc.assert(
    fc.property(fc.oneof(text, fc.double()), (value) => {
      if (durationSpec.safeParse(value).success) expect(Number.isSafeInteger(durationMs(value))).toBe(true);
      else expect(() => durationMs(value)).toThrow(Problem);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
