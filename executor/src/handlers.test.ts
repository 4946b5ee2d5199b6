import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { Executor, FinalError, testHandler } from './index.ts';
import { Registry } from './registry.ts';

const OPTIONS = { url: 'http://127.0.0.1:1', app: 'shop', token: 't', signals: false };

describe('a handler', () => {
  test('is given the facts of its run, which survive destructuring', async () => {
    const plannedAt = new Date('2026-02-01T00:00:00Z');
    const outcome = await testHandler(
      ({ param, attempt, shard, shards, plannedAt, log, progress }) => {
        log.warn('%d left', 3);
        for (let done = 1; done <= 1000; done++) progress(done, 1000);
        return { param, attempt, shard, shards, plannedAt };
      },
      { param: 'a b', attempt: 2, shard: 1, shards: 4, plannedAt },
    );
    expect(JSON.parse(outcome.message)).toEqual({
      param: 'a b',
      attempt: 2,
      shard: 1,
      shards: 4,
      plannedAt: plannedAt.toISOString(),
    });
    expect(outcome.log).toMatch(/^\S+Z WARN 3 left\n/);
    expect(outcome.log.match(/PROGRESS/g)).toHaveLength(101);
  });

  test('has one idempotency key for all attempts at a shard', async () => {
    const plannedAt = new Date(0);
    const keyOf = async (run) =>
      (await testHandler(({ idempotencyKey }) => idempotencyKey, { plannedAt, ...run })).output;
    expect(await keyOf({ attempt: 2 })).toBe(await keyOf({ attempt: 1 }));
    expect(await keyOf({ shard: 1 })).not.toBe(await keyOf({ shard: 0 }));
  });

  test.each([
    [new Error('boom'), 'boom', false],
    [new FinalError('closed'), 'closed', true],
    ['text', 'text', false],
    [{ code: 7 }, '{ code: 7 }', false],
    [undefined, 'undefined', false],
  ])('fails by throwing %o', async (error, message, final) => {
    expect(await testHandler(() => Promise.reject(error))).toMatchObject({ succeeded: false, message, final, error });
  });

  test('still succeeds when its output is not JSON, or is too long', async () => {
    expect(await testHandler(() => ({ total: 5n }))).toMatchObject({ succeeded: true, message: '{ total: 5n }' });
    const { message } = await testHandler(() => 'x'.repeat(5e6));
    expect(message).toHaveLength(4 * 1024 * 1024);
    expect(message?.slice(-40)).toMatch(/x… \(cut: it had 5000000 characters\)$/);
  });

  test('has not succeeded if it returns because it was stopped', async () => {
    const cancel = new AbortController();
    const outcome = await testHandler(
      async ({ signal }) => {
        cancel.abort();
        await sleep(60_000, null, { signal }).catch(() => {});
        return 'half';
      },
      { signal: cancel.signal },
    );
    expect(outcome).toMatchObject({ succeeded: false, message: expect.stringMatching(/^Stopped.*half$/) });
  });
});

describe('a schema', () => {
  const echo = (param) => ({ param, run: (run) => run.param });

  test.each([
    [z.string(), '"123"', '"123"'],
    [z.number(), '123', 123],
    [z.object({ day: z.string() }), '{"day":"mon"}', { day: 'mon' }],
    [z.object({ day: z.string() }).default({ day: 'sun' }), '', { day: 'sun' }],
  ])('gets the text, or else its JSON value (%#)', async (schema, param, output) => {
    expect((await testHandler(echo(schema), { param })).output).toEqual(output);
  });

  test('that refuses the parameter fails the run for good, naming the field', async () => {
    const handler = echo(z.object({ day: z.string() }));
    expect(await testHandler(handler, { param: { day: 1 } })).toMatchObject({
      final: true,
      message: expect.stringContaining('day: '),
    });
    expect((await testHandler(handler, { param: '{day' })).message).toContain('not JSON');
  });
});

describe('registering', () => {
  test('refuses empty and repeated names', () => {
    const executor = new Executor(OPTIONS).handle('a', () => {});
    expect(() => executor.handle('', () => {})).toThrow(/name must be/);
    expect(() => executor.register({ a() {} })).toThrow('two handlers named "a"');
    expect(() => executor.register(class {})).toThrow(/no handler/);
  });

  test("takes a class's methods, bound, but not its fields or its lifecycle", () => {
    class Base {
      inherited() {}
    }
    class Billing extends Base {
      client = { run() {} };
      rate = 7;
      init() {}
      _helper() {}
      settle() {
        return this.rate;
      }
    }
    const registry = new Registry();
    registry.addAll(new Billing());
    expect([...registry.definitions.keys()]).toEqual(['settle', 'inherited']);
    expect(registry.find('settle')()).toBe(7);
  });

  test('a failed init stops the start, and undoes the inits before it', async () => {
    const calls = [];
    const executor = new Executor(OPTIONS)
      .register({ init: () => calls.push('init a'), destroy: () => calls.push('destroy a'), a() {} })
      .handle('b', {
        init: () => Promise.reject(new Error('no pool')),
        destroy: () => calls.push('destroy b'),
        run() {},
      });
    await expect(executor.start()).rejects.toThrow('no pool');
    expect(calls).toEqual(['init a', 'destroy a']);
  });

  test.each([
    [{ url: 'localhost:8080' }, /"url" must be a URL/],
    [{ token: ' ' }, /needs "token"/],
    [{ capacity: 0 }, /"capacity" must be a whole number/],
  ])('names the option at fault in %o', (options, error) => {
    expect(() => new Executor({ ...OPTIONS, ...options })).toThrow(error);
  });
});
