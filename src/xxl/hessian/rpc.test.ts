import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHessianAnswer } from './hessian-executor.ts';
import { encodeRequest, encodeResponse, long, model, peekRequest } from './rpc.ts';
import { readServerCall } from './server-calls.ts';

const result = (msg) =>
  model('HandleCallbackParam', { logId: long(2 ** 40), executeResult: model('ReturnT', { code: 200, msg }) });
const callback = (msg, token) =>
  encodeRequest('callback', [{ $class: 'java.util.ArrayList', $: [result(msg)] }], token);

test('any message and token survive', () => {
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(text, text, (message, token) => {
      const bytes = callback(message.repeat(500), token);
      expect(peekRequest(bytes)?.token).toBe(token);
      expect(readServerCall(bytes).body).toEqual([{ logId: 2 ** 40, handleCode: 200, handleMsg: message.repeat(500) }]);
    }),
    { seed: 3, numRuns: 30 },
  );
});

test('damaged messages are read without an exception', () => {
  const samples = [callback('done', 'token'), encodeResponse('1', { code: 200, msg: 'ok' })];
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom(...samples), damage, fc.nat(40), (sample, changes, cut) => {
      const bytes = Buffer.from(sample.subarray(0, sample.length - cut));
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      expect(() => JSON.stringify([peekRequest(bytes), readServerCall(bytes).body])).not.toThrow();
      expect(readHessianAnswer(200, bytes).kind).toBe('answer');
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test('a later executor at an address with no scheme is told why it is not understood', () => {
  const answer = readHessianAnswer(200, Buffer.from('{"code":500}'));
  expect(answer).toMatchObject({ code: null, message: expect.stringContaining('no http://') });
});
