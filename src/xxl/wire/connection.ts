import net from 'node:net';
import tls from 'node:tls';
import type { Permit } from '../../links/link.ts';
import type { NoAnswer, Outcome } from './answers.ts';
import { type ReadAnswer, ReplyReader } from './reply-reader.ts';

/** One request, from its wait for a connection to its outcome. */
export interface Call {
  /** The most bytes of reply to read. */
  readonly replyLimit: number;
  readonly permit: Permit;
  /** When it began to wait, on its pool's clock. */
  queuedAt: number;
  /** The whole HTTP request. Asked for late, so that waiting calls hold no copy of a large script. */
  render(): string | Buffer;
  /** Called exactly once. */
  settle(outcome: Outcome): void;
}

export interface Timeouts {
  readonly connectMs: number;
  readonly replyMs: number;
  /** How long a call may wait for a connection. */
  readonly waitMs: number;
  /** How long an unused connection stays open. */
  readonly idleMs: number;
}

export interface ConnectionSettings {
  readonly url: URL;
  readonly timeouts: Timeouts;
  /** Every socket reads into this one buffer, and is done with it before the next read. */
  readonly readBuffer: Buffer;
  /** For replies that are not JSON. */
  readonly readAnswer?: ReadAnswer;
}

export interface ConnectionOwner {
  /** The connection can take a call. */
  onFree(connection: Connection): void;
  /** `trouble` is set when the way it ended says that other calls would fare no better. */
  onClosed(connection: Connection, trouble: string | null): void;
}

/** A keep-alive HTTP/1.1 connection that carries one call at a time. */
export class Connection {
  readonly #socket: net.Socket;
  readonly #owner: ConnectionOwner;
  readonly #timeouts: Timeouts;
  readonly #reader: ReplyReader;
  #state: 'connecting' | 'open' | 'closed' = 'connecting';
  #call: Call | null = null;
  #hasAnswered = false;
  /** How long it has been connecting, awaiting a reply or idle. */
  #ageMs = 0;

  constructor({ url, timeouts, readBuffer, readAnswer }: ConnectionSettings, owner: ConnectionOwner) {
    this.#owner = owner;
    this.#reader = new ReplyReader(readAnswer);
    this.#timeouts = timeouts;
    const secure = url.protocol === 'https:';
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const options = {
      host,
      port: Number(url.port || (secure ? 443 : 80)),
      onread: { buffer: readBuffer, callback: (length: number): boolean => this.#read(readBuffer, length) },
    };
    this.#socket = secure ? tls.connect({ ...options, servername: net.isIP(host) ? '' : host }) : net.connect(options);
    this.#socket.setNoDelay(true);
    this.#socket.once(secure ? 'secureConnect' : 'connect', () => this.#opened());
    this.#socket.on('error', (error: NodeJS.ErrnoException) => this.#broke(error.message || `${error.code}`));
    this.#socket.on('end', () => this.#ended());
  }

  /** Writes the call and returns true, unless its permit says no. */
  send(call: Call): boolean {
    const request = call.render();
    if (!call.permit()) return false;
    this.#call = call;
    this.#ageMs = 0;
    this.#socket.write(request);
    return true;
  }

  /**
   * Deadlines advance by `stepMs`, so that a stall of this process does not time out replies that are ready to read.
   * Idleness advances by `elapsedMs`, since the executor's own limit ran on meanwhile.
   */
  age(stepMs: number, elapsedMs: number): void {
    const { connectMs, replyMs, idleMs } = this.#timeouts;
    const idle = this.#state === 'open' && this.#call === null;
    this.#ageMs += idle ? elapsedMs : stepMs;
    if (idle) {
      if (this.#ageMs > idleMs) this.close('Idle');
    } else if (this.#state === 'connecting') {
      if (this.#ageMs > connectMs) this.#broke(`no connection within ${connectMs} ms`);
    } else if (this.#ageMs > replyMs) {
      const message = `The executor did not answer within ${replyMs} ms`;
      this.#finish({ kind: 'unanswered', message }, message);
    }
  }

  close(message: string): void {
    this.#finish({ kind: 'unanswered', message }, null);
  }

  #opened(): void {
    if (this.#state === 'closed') return;
    this.#state = 'open';
    this.#ageMs = 0;
    this.#owner.onFree(this);
  }

  #read(buffer: Buffer, length: number): boolean {
    const call = this.#call;
    if (call === null) {
      this.close('Bytes came that answer no request');
      return false;
    }
    const result = this.#reader.read(buffer, length, call.replyLimit);
    if (result === null) return true;
    if (result.kind !== 'reply') this.#finish(result, null);
    // An answer that comes before the whole request has left is a web server turning it away.
    else if (!result.reusable || this.#socket.writableLength > 0) this.#finish(result.answer, null);
    else {
      this.#call = null;
      this.#hasAnswered = true;
      this.#ageMs = 0;
      this.#owner.onFree(this);
      call.settle(result.answer);
    }
    return true;
  }

  #ended(): void {
    const reply = this.#reader.end();
    if (reply === null) this.#broke('the connection was closed');
    else this.#finish(reply.answer, null);
  }

  #broke(cause: string): void {
    const connecting = this.#state === 'connecting';
    const message = `${connecting ? 'Cannot connect to the executor' : 'The executor did not answer'}: ${cause}`;
    // A port forwarder with nothing behind it accepts and then hangs up. Each further write would be one more doubt.
    const failure: NoAnswer = { kind: 'unanswered', message };
    this.#finish(failure, connecting || (!this.#hasAnswered && this.#call !== null) ? message : null);
  }

  #finish(outcome: Outcome, trouble: string | null): void {
    if (this.#state === 'closed') return;
    const call = this.#call;
    this.#state = 'closed';
    this.#call = null;
    // A reset discards what the kernel has yet to send, so an abandoned request cannot arrive minutes later.
    const abandoned = call !== null && outcome.kind !== 'answer' && !(this.#socket instanceof tls.TLSSocket);
    if (abandoned && !this.#socket.destroyed) this.#socket.resetAndDestroy();
    else this.#socket.destroy();
    this.#owner.onClosed(this, trouble);
    call?.settle(outcome);
  }
}
