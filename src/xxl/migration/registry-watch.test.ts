import { expect, test } from 'vitest';
import { RegistryWatch } from './registry-watch.ts';

test('a row counts until it has stood still: briefly if its executor has come here, and for long if not', () => {
  const watch = new RegistryWatch();
  const at = (seconds: number) => {
    const rows = ['moved', 'gone'].map((address) => ({ address, renewed: 'once' }));
    rows.push({ address: 'both', renewed: `${Math.floor(seconds / 30)}` });
    return watch.stillRegistering(rows, new Set(['moved', 'both']), seconds * 1000);
  };
  expect([0, 34, 36, 61, 91].map(at)).toEqual([
    ['moved', 'gone', 'both'],
    ['moved', 'gone', 'both'],
    ['gone', 'both'],
    ['gone', 'both'],
    ['both'],
  ]);
});
