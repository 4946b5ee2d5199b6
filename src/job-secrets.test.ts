import { expect, test } from 'vitest';
import { hideSecrets, KEPT, restoreSecrets } from './job-secrets.ts';

test.each([
  ['day=1&password=abc&full=1', `day=1&password=${KEPT}&full=1`],
  ['{"apiKey": "a b", "n": 1}', `{"apiKey": "${KEPT}", "n": 1}`],
  ['mysql://app:abc@db/orders', `mysql://app:${KEPT}@db/orders`],
  ['https://example.com/send?key=abc', `https://example.com/send?key=${KEPT}`],
  ['token={{secret:BANK}}', 'token={{secret:BANK}}'],
  ['{{secret:BANK}}', '{{secret:BANK}}'],
  ['expire tokens older than 3d', 'expire tokens older than 3d'],
])('%s is exported as %s, and comes back', (param, shown) => {
  expect(hideSecrets({ param })).toEqual({ param: shown });
  expect(restoreSecrets({ param: shown }, () => ({ param }))).toEqual({ param });
});

test('a kept secret does not follow its text to another host', () => {
  const stored = { http: { url: 'https://example.com/?token=abc' } };
  const moved = { http: { url: `https://example.org/?token=${KEPT}` } };
  expect(() => restoreSecrets(moved, () => stored)).toThrow('Give the value instead');
});
