import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { HttpAction } from '../dial-out/protocol.ts';
import { Failure } from '../execution.ts';
import { FinalError, isFinal, messageOf, type Run } from '../handler.ts';
import type { AllowedHosts } from './allowed-hosts.ts';
import { inForm, inJson, type Secrets, SecretUse } from './secrets.ts';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** How much of a reply becomes the run's output. */
const MAX_REPLY_LENGTH = 16 * 1024;

export interface HttpSettings {
  readonly hosts: AllowedHosts;
  readonly secrets: Secrets;
}

interface Call {
  readonly method: string;
  readonly url: URL;
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | undefined;
}

/** Makes an HTTP job's request, and resolves to the start of the reply. */
export async function callHttp(action: HttpAction, run: Run, { hosts, secrets }: HttpSettings): Promise<string> {
  const used = new SecretUse(secrets);
  const expected = (status: number): boolean => action.expect?.includes(status) ?? (status >= 200 && status < 300);
  try {
    let call = prepare(action, run, used);
    for (let redirects = 0; ; redirects++) {
      const { method, url } = call;
      if (!hosts.allows(url))
        throw new FinalError(`This agent may not call ${url.protocol}//${url.host}: see --allow-hosts.`);
      run.log.info('%s', used.mask(`${method} ${url.origin}${url.pathname}${url.search}`));
      const response = await send(call, run.signal);
      const status = response.statusCode as number;
      const { location } = response.headers;
      if (!expected(status) && REDIRECTS.includes(status) && location) {
        response.destroy();
        if (redirects === MAX_REDIRECTS) throw new Failure(`There were more than ${MAX_REDIRECTS} redirects.`);
        call = redirected(call, status, new URL(location, url));
        continue;
      }
      const reply = used.mask(await readStart(response, MAX_REPLY_LENGTH + used.longest), MAX_REPLY_LENGTH);
      run.log.info('%s', `HTTP ${status}${reply && `\n${reply}`}`);
      if (expected(status)) return reply;
      throw new Failure(`The reply was HTTP ${status}, not ${action.expect?.join(' or ') ?? '2xx'}.`);
    }
  } catch (error) {
    run.signal.throwIfAborted();
    // A new error, since the fields and the cause of the old one may quote a secret.
    throw new Failure(used.mask(messageOf(error)), isFinal(error));
  }
}

function prepare({ method, url, headers = {}, body }: HttpAction, run: Run, used: SecretUse): Call {
  const own = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), used.fill(value)]);
  const all: Record<string, string> = {
    'user-agent': 'belfry-agent',
    'idempotency-key': run.idempotencyKey,
    ...(run.traceparent && { traceparent: run.traceparent }),
    ...Object.fromEntries(own),
  };
  const type = all['content-type']?.toLowerCase() ?? '';
  const quote = type.includes('json') ? inJson : type.includes('x-www-form-urlencoded') ? inForm : undefined;
  return {
    method,
    url: new URL(used.fill(url, encodeURIComponent)),
    headers: all,
    body: body && used.fill(body, quote),
  };
}

/** What a job wrote for one origin, which may hold secrets, never goes to another. */
function redirected(call: Call, status: number, url: URL): Call {
  const sameOrigin = url.origin === call.url.origin;
  const becomesGet = status === 303 ? call.method !== 'HEAD' : status < 303 && call.method === 'POST';
  if (!becomesGet && !sameOrigin && call.body) {
    throw new FinalError(`The reply asks for the body to be sent on to ${url.origin}. Put that address in the job.`);
  }
  const kept = Object.entries(call.headers).filter(([name]) =>
    sameOrigin ? !(becomesGet && name.startsWith('content-')) : name === 'user-agent',
  );
  const headers = Object.fromEntries(kept);
  return becomesGet ? { method: 'GET', url, headers, body: undefined } : { ...call, url, headers };
}

/** Not `fetch`, which gives up on a reply after five minutes: only the job's own time-out may. */
function send({ method, url, headers, body }: Call, signal: AbortSignal): Promise<IncomingMessage> {
  const request = url.protocol === 'https:' ? secureRequest : plainRequest;
  const length = body ? { 'content-length': Buffer.byteLength(body) } : {};
  return new Promise((resolve, reject) => {
    // A connection of its own, since a kept one can be closed by the other end just as the request is written.
    request(url, { method, headers: { ...headers, ...length }, signal, agent: false }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** Reads to the end, since an endpoint may work for as long as it writes, and keeps the start. */
async function readStart(response: IncomingMessage, length: number): Promise<string> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) if (text.length < length) text += piece;
  return text;
}
