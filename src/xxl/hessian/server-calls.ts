/** The calls that executors of 2.0 and 2.1.0 make to a server, as the JSON of later ones. */
import { fieldsOf } from '../wire/answers.ts';
import { decode } from './rpc.ts';

const isPlain = (value: unknown): boolean => typeof value === 'string' || typeof value === 'number';
/** Hessian can make a small message stand for a vast or endless one, so only text and numbers are passed on. */
const plain = (value: unknown): unknown => (isPlain(value) ? value : undefined);

export function readServerCall(bytes: Buffer): { method: unknown; body: unknown } {
  const { methodName: method, parameters } = fieldsOf(decode(bytes));
  const parameter = fieldsOf(parameters)[0];
  if (Array.isArray(parameter)) return { method, body: [...new Set(parameter)].map(resultOf) };
  const { registGroup, registryKey, registryValue } = fieldsOf(parameter);
  const body = {
    registryGroup: plain(registGroup),
    registryKey: plain(registryKey),
    registryValue: plain(registryValue),
  };
  return { method, body };
}

function resultOf(item: unknown): object {
  const { logId, executeResult } = fieldsOf(item);
  const { code, msg } = fieldsOf(executeResult);
  return { logId: plain(logId), handleCode: plain(code), handleMsg: plain(msg) };
}
