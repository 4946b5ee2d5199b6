import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ledger } from './ledger.ts';

test('never calls an attempt absent that it ran, however much it has forgotten and whatever the clocks did', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(50), { maxLength: 40, size: 'max' }), (times) => {
      const ledger = new Ledger(3);
      for (const [id, sentAt] of times.entries()) ledger.release({ task: { id, sentAt } });
      for (const [id, sentAt] of times.entries()) expect(['ended', 'unknown']).toContain(ledger.settle(id, sentAt));
      expect(ledger.settle(1000, 51)).toBe('absent');
    }),
    { seed: 6 },
  );
});

test('bars the delivery that it called absent, and not the next of the same attempt', () => {
  const ledger = new Ledger();
  ledger.settle(7, 100);
  expect([ledger.isBarred(7, 100), ledger.isBarred(7, 101)]).toEqual([true, false]);
});
