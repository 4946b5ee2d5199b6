import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeNul, restoreNul } from './text.ts';

test('escaping removes NUL, can be undone, and keeps the order', () => {
  const text = fc.string({ unit: fc.constantFrom('\0', '\x01', '\x02', 'a') });
  const property = fc.property(text, text, (one, other) => {
    expect(escapeNul(one)).not.toContain('\0');
    expect(restoreNul(escapeNul(one))).toBe(one);
    expect(escapeNul(one) < escapeNul(other)).toBe(one < other);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
