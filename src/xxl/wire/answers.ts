import type { Receipt } from '../../links/link.ts';
import { resultText } from '../../links/result-text.ts';

export const SUCCESS = 200;
export const FAILURE = 500;
export const TIMED_OUT = 502;

/** An executor's HTTP reply, with the envelope of every dialect read into one shape. */
export interface Answer {
  readonly kind: 'answer';
  readonly status: number;
  /** Null unless the reply was HTTP 200 with an envelope. */
  readonly code: number | null;
  readonly message: string | null;
  readonly payload: unknown;
}

/** Why a call has no answer. Nothing was written, except for `unanswered` and `oversized`. */
export interface NoAnswer {
  readonly kind: 'withheld' | 'crowded' | 'unreachable' | 'unanswered' | 'oversized';
  readonly message: string;
}

export type Outcome = Answer | NoAnswer;

/** The fields of a JSON value. Anything but an object has none. */
export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** The code and message of one result: nested in 2.2, flat from 2.3, and in both forms from most other executors. */
export function verdictOf(item: unknown): { code: unknown; message: unknown } {
  const { handleCode, handleMsg, executeResult } = fieldsOf(item);
  const nested = fieldsOf(executeResult);
  return { code: handleCode ?? nested.code, message: handleMsg ?? nested.msg };
}

export function readAnswer(status: number, body: string): Answer {
  const json = status === 200 ? parseJson(body) : undefined;
  const envelope = fieldsOf(json);
  // Go refuses a run with an array that holds one result.
  const { code, message } = Array.isArray(json) ? verdictOf(json[0]) : { code: envelope.code, message: envelope.msg };
  if (typeof code !== 'number') return foreignAnswer(status, body);
  return answerOf(status, code, message, envelope.data ?? envelope.content);
}

export function answerOf(status: number, code: number, message: unknown, payload?: unknown): Answer {
  return { kind: 'answer', status, code, message: message === '' ? '' : resultText(message), payload };
}

export function foreignAnswer(status: number, body: string): Answer {
  const start = resultText(body.slice(0, 200)) ?? 'no body';
  const complaint = `The reply is not an XXL-JOB executor's (HTTP ${status}: ${start})`;
  return { kind: 'answer', status, code: null, message: complaint, payload: undefined };
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export type Refusal =
  'no-handler' | 'busy' | 'already-queued' | 'bad-token' | 'unknown-path' | 'unknown-language' | 'bad-request';

// Refusals differ only in their wording. Those that quote a handler's name or a parameter come first, and only the
// opening of a message is matched, so that quoted text cannot pass for another refusal.
const WORDINGS: readonly (readonly [RegExp, Refusal])[] = [
  [/^(job handler \[|handler .* not found|No matched jobHandler|Task not registered)/, 'no-handler'],
  [/^(The same job \[|Job \d+ is SERIAL, queue length|block strategy effect|There are tasks running)/, 'busy'],
  [/^repeate? (trigger job, logId:|job task)/, 'already-queued'],
  [/^request error:/, 'bad-request'],
  [/^glueType\[\w+\] is not valid/, 'unknown-language'],
  [/^.{0,40}same job is running/, 'busy'],
  [/^.{0,40}uri-mapping\(/, 'unknown-path'],
  [/^.{0,60}(token is wrong|token incorrect|Auth Fail|appname is empty|appname invalid)/i, 'bad-token'],
];

/** HTTP statuses with which a web server or a proxy turns a request away before any handler sees it. */
const STATUSES: Readonly<Record<number, Refusal>> = {
  401: 'bad-token',
  403: 'bad-token',
  404: 'unknown-path',
  405: 'unknown-path',
  413: 'bad-request',
};

/** Which known refusal an answer is, if any. */
export function refusalOf({ status, code, message }: Answer): Refusal | undefined {
  if (code === null) return STATUSES[status];
  if (code === SUCCESS) return undefined;
  return WORDINGS.find(([wording]) => wording.test(message ?? ''))?.[1];
}

/** What to tell an operator about a call that did not succeed. */
export function explain(outcome: Outcome): string {
  if (outcome.kind !== 'answer') return outcome.message;
  return outcome.message || `The executor answered with code ${outcome.code}`;
}

const ACCEPTED: Receipt = { kind: 'accepted' };

/** What the outcome of a run request says about the delivery. */
export function receiptOf(outcome: Outcome): Receipt {
  if (outcome.kind === 'answer' && outcome.code === SUCCESS) return ACCEPTED;
  const message = explain(outcome);
  switch (outcome.kind) {
    case 'withheld':
    case 'unreachable':
      return { kind: 'unsent', why: outcome.kind, message };
    case 'crowded':
      return { kind: 'unsent', why: 'busy', message };
    case 'unanswered':
    case 'oversized':
      return { kind: 'doubtful', message };
  }
  const refusal = refusalOf(outcome);
  if (refusal === 'already-queued') return ACCEPTED;
  if (refusal === 'busy') return { kind: 'unsent', why: 'busy', message };
  if (refusal === 'no-handler' || refusal === 'bad-token') return { kind: 'refused', why: refusal, message };
  if (refusal === undefined && outcome.code === null) return { kind: 'doubtful', message };
  return { kind: 'refused', why: 'refused', message };
}

/** What the outcome of `/idleBeat` says. Each executor words "busy" in its own way, so it is any other failure. */
export function activityOf(outcome: Outcome): 'idle' | 'busy' | 'unknown' {
  if (outcome.kind !== 'answer' || outcome.code === null) return 'unknown';
  if (outcome.code === SUCCESS) return 'idle';
  return (refusalOf(outcome) ?? 'busy') === 'busy' ? 'busy' : 'unknown';
}
