/** The dial-out protocol, as docs/dial-out-protocol.md defines it. The server uses this file too. */
import type { Chunk, Gap } from '../capped-log.ts';

export const SUBPROTOCOL = 'belfry.v1';
/** Follows the server's URL, and so any prefix that a proxy adds. */
export const PATH = '/dial-out';
export const ADDRESS_PREFIX = 'dial-out:';
export const MAX_FRAME_BYTES = 32 * 1024 * 1024;
/** The most characters in an output. At six bytes each in JSON, one still fits a frame. */
export const MAX_OUTPUT_LENGTH = 4 * 1024 * 1024;
/** A sender starts a new message once one holds this many characters. */
export const BATCH_LENGTH = 512 * 1024;
/** An executor sends no further report while this many characters of reports are unacknowledged. */
export const REPORT_WINDOW = 4 * 1024 * 1024;

export interface HandlerAction {
  readonly kind: 'handler';
  readonly handler: string;
}

export interface ScriptAction {
  readonly kind: 'script';
  readonly language: string;
  readonly source: string;
}

export interface HttpAction {
  readonly kind: 'http';
  readonly method: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly expect?: readonly number[];
}

export type Action = HandlerAction | ScriptAction | HttpAction;

/** An attempt keeps its id when it is sent again, so it takes both to name one delivery. */
export type DeliveryRef = readonly [id: number, sentAt: number];

export type WireAttempt = readonly [
  id: number,
  sentAt: number,
  runId: number,
  jobId: number,
  jobName: string,
  /** An index into the message's `actions`. */
  action: number,
  param: string,
  plannedAt: number,
  number: number,
  shard: number,
  shards: number,
  /** Decline it if another attempt of the job is running. */
  alone: boolean,
  /** Its W3C trace context, when the server traces runs. */
  traceparent?: string,
];

/** What the server asks. Each gets one `Answer`. */
export type Request =
  | { readonly type: 'run'; readonly actions: readonly Action[]; readonly attempts: readonly WireAttempt[] }
  | { readonly type: 'stop' | 'inspect'; readonly attempts: readonly DeliveryRef[] };

export const DECLINE_REASONS = ['busy', 'no-handler', 'refused'] as const;

export interface Declined {
  readonly id: number;
  readonly why: (typeof DECLINE_REASONS)[number];
  readonly message: string;
}

/** `reporting`: it ended, and its result is not acknowledged. `absent`: that delivery never began, and now never will. */
export const STANDINGS = ['running', 'reporting', 'ended', 'absent', 'unknown'] as const;
export type Standing = (typeof STANDINGS)[number];

export interface Answer {
  /** To `run`. Every attempt that is not listed was accepted. */
  readonly declined?: readonly Declined[];
  /** To `stop` and `inspect`, in the order asked. */
  readonly standings?: readonly Standing[];
}

export type ServerMessage =
  | (Request & { readonly seq: number })
  | { readonly type: 'welcome'; readonly pingMs: number }
  | { readonly type: 'refusal'; readonly message: string }
  | { readonly type: 'ping'; readonly seq: number; readonly rollCall: boolean }
  | { readonly type: 'ack'; readonly seq: number }
  | { readonly type: 'declared'; readonly warnings: readonly string[] };

export interface Offers {
  readonly handlers: readonly string[];
  readonly scripts: readonly string[];
  readonly http: boolean;
}

export interface Hello {
  readonly type: 'hello';
  readonly app: string;
  readonly address: string;
  readonly offers: Offers;
  readonly labels?: Readonly<Record<string, string>>;
  readonly capacity?: number;
  readonly draining?: boolean;
}

export interface WireResult {
  readonly id: number;
  readonly outcome: 'succeeded' | 'failed';
  readonly message?: string;
  readonly final?: boolean;
}

export interface WireLog {
  readonly id: number;
  readonly chunks: readonly Chunk[];
  readonly gap?: Gap;
}

export interface Report {
  readonly type: 'report';
  readonly seq: number;
  readonly logs: readonly WireLog[];
  readonly results: readonly WireResult[];
}

export interface DeclaredJob {
  readonly handler: string;
  readonly settings: Readonly<Record<string, unknown>>;
}

export type ExecutorMessage =
  | Hello
  | Report
  | (Answer & { readonly type: 'answer'; readonly seq: number })
  | { readonly type: 'pong'; readonly seq: number; readonly now: number; readonly running?: readonly number[] }
  | { readonly type: 'declare'; readonly jobs: readonly DeclaredJob[] }
  | { readonly type: 'drain' }
  | { readonly type: 'bye' };
