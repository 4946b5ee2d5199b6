/** The messages of xxl-rpc, in which XXL-JOB 2.0 and 2.1 make their calls: one bare Hessian 2 object in an HTTP body. */
import { createRequire } from 'node:module';

interface Decoder {
  read(): unknown;
  readInt(): number;
  readString(): string;
  readonly byteBuffer: { get(): number };
}

interface Library {
  readonly DecoderV2: new (bytes: Buffer) => Decoder;
  readonly EncoderV2: new (options: { size: number }) => { write(value: unknown): { get(): Buffer } };
}

/** A value with its Java type. */
export interface Typed {
  readonly $class: string;
  readonly $: unknown;
}

const RPC = 'com.xxl.rpc.remoting.net.params';
const DEFINITION = 0x43;
/** Holds a request's class definition, id, time and token. */
const HEAD_BYTES = 4096;

let loaded: Library | undefined;

/** Loaded at the first Hessian call, which most installations never see. Requests are written without a wait. */
function library(): Library {
  loaded ??= createRequire(import.meta.url)('hessian.js') as Library;
  return loaded;
}

export const int = (value: unknown): Typed => ({ $class: 'int', $: value });
export const long = (value: unknown): Typed => ({ $class: 'long', $: value });
export const model = (name: string, fields: object): Typed => ({
  $class: `com.xxl.job.core.biz.model.${name}`,
  $: fields,
});

function encode(name: string, fields: object): Buffer {
  return new (library().EncoderV2)({ size: 1024 }).write({ $class: `${RPC}.${name}`, $: fields }).get();
}

/** The executor finds the method by its exact parameter types. */
export function encodeRequest(methodName: string, parameters: readonly Typed[], accessToken: string | null): Buffer {
  const types = parameters.map(({ $class: name }) => ({ $class: 'java.lang.Class', $: { name } }));
  return encode('XxlRpcRequest', {
    // A connection carries one call at a time, so replies need no id to be matched.
    requestId: 'belfry',
    createMillisTime: long(Date.now()),
    accessToken,
    className: 'com.xxl.job.core.biz.ExecutorBiz',
    methodName,
    parameterTypes: { $class: '[java.lang.Class', $: types },
    parameters: { $class: '[object', $: parameters },
  });
}

export function encodeResponse(requestId: string, { code, msg }: { code: number; msg: string }): Buffer {
  return encode('XxlRpcResponse', { requestId, result: model('ReturnT', { code: int(code), msg }) });
}

/** Undefined if the bytes are not Hessian. The value may refer to itself, so read fields from it and never walk it. */
export function decode(bytes: Buffer): unknown {
  if (bytes[0] !== DEFINITION) return undefined;
  try {
    return new (library().DecoderV2)(bytes).read();
  } catch {
    return undefined;
  }
}

/** A request's id and token, which come first in it, so that a stranger's request is refused without being decoded. */
export function peekRequest(bytes: Buffer): { requestId: string; token: string } | undefined {
  if (bytes[0] !== DEFINITION) return undefined;
  try {
    const decoder = new (library().DecoderV2)(bytes.subarray(1, HEAD_BYTES));
    if (decoder.readString() !== `${RPC}.XxlRpcRequest`) return undefined;
    const names: string[] = [];
    for (let left = decoder.readInt(); left > 0; left--) names.push(decoder.readString());
    // The byte that opens the object.
    decoder.byteBuffer.get();
    const fields = new Map(names.slice(0, names.indexOf('accessToken') + 1).map((name) => [name, decoder.read()]));
    const [requestId, token] = [fields.get('requestId'), fields.get('accessToken') ?? ''];
    return typeof requestId === 'string' && typeof token === 'string' ? { requestId, token } : undefined;
  } catch {
    return undefined;
  }
}
