import { createHash, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import { messageOf } from '../handler.ts';
import type { Registry } from '../registry.ts';
import type { JobQueues } from './job-queues.ts';
import type { LogFiles } from './log-files.ts';
import { OK, type Reply, refuse, SUCCESS, TOKEN_HEADER, type Trigger } from './wire.ts';

const MAX_BODY_BYTES = 5 * 1024 * 1024;
const KEEP_ALIVE_MS = 90_000;

export interface EndpointParts {
  readonly token: string;
  readonly registry: Registry;
  readonly queues: JobQueues;
  readonly files: LogFiles;
  isDraining(): boolean;
}

type Body = Record<string, unknown>;

/** The five calls that an XXL-JOB server makes to an executor. */
export function createEndpoint({ token, registry, queues, files, isDraining }: EndpointParts): Server {
  const expected = digest(token);

  function run(body: Body): Reply {
    const trigger = readTrigger(body);
    const { glueType, executorHandler } = trigger;
    if ((glueType ?? 'BEAN') !== 'BEAN')
      return refuse(`glueType[${glueType}] is not valid: this executor runs no scripts`);
    const perform = registry.find(executorHandler ?? '');
    if (!perform) return refuse(`job handler [${executorHandler}] not found.`);
    return isDraining() ? refuse('block strategy effect: the executor is shutting down') : queues.add(trigger, perform);
  }

  function kill(body: Body): Reply {
    const jobId = integer(body, 'jobId');
    if (!queues.isBusy(jobId)) return { code: SUCCESS, msg: 'job already killed.' };
    queues.kill(jobId, 'scheduling center kill job.');
    return OK;
  }

  async function log(body: Body): Promise<Reply> {
    const fromLineNum = integer(body, 'fromLineNum');
    const page = await files.read(
      { logId: integer(body, 'logId'), logDateTime: integer(body, 'logDateTim') },
      fromLineNum,
    );
    const logContent = page?.text ?? 'logFile not exists';
    const content = { fromLineNum, toLineNum: page?.lastLine ?? 0, logContent, isEnd: page === null };
    return { code: SUCCESS, content, data: content };
  }

  const calls = new Map<string, (body: Body) => Reply | Promise<Reply>>([
    ['run', run],
    ['kill', kill],
    ['log', log],
    [
      'idleBeat',
      (body) => (queues.isBusy(integer(body, 'jobId')) ? refuse('job is running or has trigger queue.') : OK),
    ],
  ]);

  async function answer(request: IncomingMessage): Promise<Reply> {
    if (request.method !== 'POST') return refuse('HttpMethod not supported: use POST.');
    const presented = digest(String(request.headers[TOKEN_HEADER] ?? ''));
    if (!timingSafeEqual(presented, expected)) return refuse('The access token is wrong.');
    // The last segment alone, since a configured address may have a path.
    const name = request.url?.split('/').at(-1) ?? '';
    if (name === 'beat') return OK;
    const call = calls.get(name);
    if (!call) return refuse(`uri-mapping(${request.url}) not found.`);
    return call((await json(limited(request))) as Body);
  }

  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void answer(request)
      .catch((error) => refuse(`request error: ${messageOf(error)}`))
      .then((reply) => {
        response.setHeader('content-type', 'application/json;charset=UTF-8');
        response.end(JSON.stringify(reply));
        request.resume();
      });
  });
}

async function* limited(request: IncomingMessage): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new Error(`the body is over the limit of ${MAX_BODY_BYTES} bytes`);
    yield chunk;
  }
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function integer(body: Body, field: string): number {
  if (!Number.isSafeInteger(body[field])) throw new Error(`${field} must be a whole number`);
  return body[field] as number;
}

function readTrigger(body: Body): Trigger {
  for (const field of ['jobId', 'logId', 'logDateTime']) integer(body, field);
  for (const field of ['executorTimeout', 'broadcastIndex', 'broadcastTotal']) {
    if ((body[field] ?? null) !== null) integer(body, field);
  }
  if (typeof (body.executorParams ?? '') !== 'string') throw new Error('executorParams must be text');
  if (Number.isNaN(new Date(body.logDateTime as number).getTime())) throw new Error('logDateTime must be a time');
  return body as unknown as Trigger;
}
