import { describe, expect, test } from 'vitest';
import { ensureProgram, findProgram } from '../../../test/support/system-programs.ts';
import { testHandler } from '../test-handler.ts';
import { runScript } from './script.ts';

async function script(language, source, { settings, ...run } = {}) {
  const printed = [];
  const all = { encoding: 'utf-8', killGraceMs: 100, env: process.env, ...settings };
  const output = { write: (text) => printed.push(text) };
  const outcome = await testHandler((context) => runScript(language, source, context, output, all), run);
  return { ...outcome, printed: printed.join('\n') };
}

const LANGUAGES = [
  ['shell', 'echo "[$1]" $2 $3', true],
  ['node', 'const [, , a, b, c] = process.argv; console.log("[" + a + "]", b, c)', true],
  [
    'python',
    'import sys\nprint("[%s] %s %s" % tuple(sys.argv[1:]))',
    await ensureProgram({ command: 'python3', apt: 'python3' }),
  ],
  ['php', '<?php echo "[$argv[1]] $argv[2] $argv[3]";', await ensureProgram({ command: 'php', apt: 'php-cli' })],
  ['powershell', '"[$($args[0])] $($args[1]) $($args[2])"', findProgram('pwsh')],
];

describe.each(LANGUAGES.filter(([, , available]) => available))('%s', (language, source) => {
  test.each(['aa bb cc', '', '$(echo x)', '--help', '账单'])(
    'gets the parameter %j as it is, then the shard',
    async (param) => {
      const outcome = await script(language, `\uFEFF${source}\n`.replaceAll('\n', '\r\n'), {
        param,
        shard: 2,
        shards: 5,
      });
      expect(outcome).toMatchObject({ succeeded: true, printed: `[${param}] 2 5` });
    },
  );
});

test("has the run's facts in its environment, and none of the agent's own", async () => {
  const env = { PATH: process.env.PATH, TZ: 'UTC', BELFRY_EXECUTOR_TOKEN: 'hidden', BELFRY_SECRET_KEY: 'hidden' };
  const { printed } = await script('shell', 'env', { settings: { env }, plannedAt: new Date(0), attempt: 3 });
  expect(printed.split('\n')).toEqual(
    expect.arrayContaining(['TZ=UTC', 'BELFRY_ATTEMPT=3', 'BELFRY_PLANNED_AT=1970-01-01T00:00:00.000Z']),
  );
  expect(printed).not.toContain('hidden');
});

test('fails with its exit code, keeping what it wrote to stderr', async () => {
  expect(await script('shell', 'echo -n oops >&2; exit 3')).toMatchObject({
    message: 'The script exited with code 3.',
    printed: 'oops',
  });
});

test('says which interpreter is missing', async () => {
  expect((await script('php', '', { settings: { env: { PATH: '/nowhere' } } })).message).toContain(
    '"php" is not installed',
  );
});

test('ends although a process that it left behind holds its output open', async () => {
  const { succeeded, printed } = await script('shell', 'sleep 600 & echo $!');
  expect([succeeded, process.kill(Number(printed))]).toEqual([true, true]);
});

test('GBK is decoded when asked for, and otherwise replaced visibly', async () => {
  const source = String.raw`printf '\xd6\xd0\xce\xc4'`;
  expect((await script('shell', source, { settings: { encoding: 'gb18030' } })).printed).toBe('中文');
  expect((await script('shell', source)).printed).toMatch(/^\uFFFD+$/);
});
