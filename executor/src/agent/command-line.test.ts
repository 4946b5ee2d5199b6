import { expect, test } from 'vitest';
import { readAgentOptions } from './command-line.ts';

const ENV = { BELFRY_URL: 'http://127.0.0.1:8080', BELFRY_APP: 'ops', BELFRY_EXECUTOR_TOKEN: 't' };

test('flags win over variables, and lists may be repeated', () => {
  const args = ['--scripts', 'Shell, python', '--scripts', 'node', '--app', 'db', '--grace', '2m', '--encoding', 'GBK'];
  expect(readAgentOptions(args, { ...ENV, BELFRY_LABELS: 'region=east,a=b=c' })).toMatchObject({
    app: 'db',
    graceMs: 120_000,
    labels: { region: 'east', a: 'b=c' },
    scripts: { languages: ['shell', 'python', 'node'], encoding: 'gb18030' },
  });
});

test.each([
  [[], /nothing that it may run/],
  [['--scripts', 'ruby'], /--scripts takes any of shell/],
  [['--allow-hosts', 'https://example.com/'], /is not a host/],
  [['--scripts', 'shell', '--grace', '30'], /--grace takes a duration/],
  [['--scripts', 'shell', '--encoding', 'chinese-ish'], /--encoding/],
  [['--scripts', 'shell', '--workdir', '/no/such/folder'], /--workdir/],
  [['--token', 'x'], /Unknown option '--token'/],
])('refuses %j', (args, error) => {
  expect(() => readAgentOptions(args, ENV)).toThrow(error);
});
