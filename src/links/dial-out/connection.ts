import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { WebSocket } from 'ws';
import {
  type DeclaredJob,
  type ExecutorMessage,
  type Hello,
  MAX_FRAME_BYTES,
  MAX_OUTPUT_LENGTH,
  type Report,
  type Request,
  type ServerMessage,
} from '../../../executor/src/dial-out/protocol.ts';
import type { ExecutorIdentity, Scheduler } from '../../node/scheduler.ts';
import { Problem } from '../../problem.ts';
import type { Database } from '../../store/database.ts';
import { loadAttempts } from '../../store/lookups.ts';
import type { Result } from '../link.ts';
import { resultText } from '../result-text.ts';
import { declareJobs } from './declared-jobs.ts';
import type { LogWriter } from './log-writer.ts';
import { readMessage } from './messages.ts';
import { type OnReply, Questions } from './questions.ts';

/** All in sweeps, which are one ping period apart. */
export const ANSWER_SWEEPS = 3;
const SILENT_SWEEPS = 5;
const ROLL_CALL_SWEEPS = 8;

const CLOSE_MS = 500;
/** Several times what an executor that keeps to its window can have unacknowledged. */
const MAX_UNSTORED_LENGTH = MAX_FRAME_BYTES;
const MAX_UNWRITTEN_BYTES = 2 * MAX_FRAME_BYTES;

export type ConnectionScheduler = Pick<Scheduler, 'register' | 'deregister' | 'report' | 'ensureApp' | 'command'>;

/** What the connections of one node share. */
export interface ConnectionParts {
  readonly scheduler: ConnectionScheduler;
  readonly database: Database;
  readonly logWriter: LogWriter;
  readonly log: Logger;
  readonly nodeId: string;
  readonly pingMs: number;
  greeted(connection: Connection, hello: Hello): void;
  closed(connection: Connection): void;
}

/** A socket whose token has been accepted. */
export interface Caller {
  readonly socket: WebSocket;
  /** What the socket runs over. */
  readonly stream: Duplex;
  readonly identity: ExecutorIdentity;
  isStillValid(): boolean;
  refused(): void;
}

/** The server's end of one executor's socket. */
export class Connection {
  /** Null until the executor has introduced itself. */
  hello: Hello | null = null;
  readonly #caller: Caller;
  readonly #parts: ConnectionParts;
  readonly #questions = new Questions(ANSWER_SWEEPS);
  #closed = false;
  #silentSweeps = 0;
  #sweeps = 0;
  #pings = 0;
  #rollCall: { seq: number; sentAt: number } | null = null;
  #logsStored: Promise<void> = Promise.resolve();
  #unstoredLength = 0;
  #declared = false;

  constructor(caller: Caller, parts: ConnectionParts) {
    this.#caller = caller;
    this.#parts = parts;
    const { socket, stream } = caller;
    // Any bytes count as life, since one large frame can take a while on a slow line.
    stream.on('data', () => {
      if (this.hello) this.#silentSweeps = 0;
    });
    socket.on('message', (data) => this.#read(data.toString()));
    socket.on('error', (error) => this.close(`Its connection failed: ${error.message}`));
    socket.on('close', () => this.close('Its connection closed.'));
  }

  ask(request: Request, onReply: OnReply): void {
    if (this.#caller.socket.readyState !== WebSocket.OPEN)
      onReply({ kind: 'unsent', message: 'Its connection closed.' });
    else if (this.#caller.socket.bufferedAmount > MAX_UNWRITTEN_BYTES) {
      onReply({ kind: 'unsent', message: 'The executor is not reading what it is sent.' });
    } else this.#send({ ...request, seq: this.#questions.add(onReply) });
  }

  sweep(): void {
    if (!this.#caller.isStillValid()) this.#refuse('The token has been revoked.');
    else if (++this.#silentSweeps > SILENT_SWEEPS) this.close('The executor fell silent.');
    else if (this.hello) {
      this.#questions.sweep('The executor did not answer in time.');
      this.#ping(++this.#sweeps % ROLL_CALL_SWEEPS === 0);
    }
  }

  /** The executor stays registered, since it may be back in a moment, on any node. */
  close(why: string): void {
    if (this.#closed) return;
    this.#closed = true;
    // A moment for the last frame, which may say why, to be read.
    const { socket } = this.#caller;
    socket.close();
    setTimeout(() => socket.terminate(), CLOSE_MS).unref();
    this.#parts.closed(this);
    this.#questions.settleAll({ kind: 'unanswered', message: why });
    if (this.hello)
      this.#parts.log.info({ app: this.hello.app, address: this.hello.address, why }, 'executor disconnected');
  }

  #read(frame: string): void {
    if (this.#closed) return;
    try {
      const message = readMessage(frame);
      if (message.type === 'hello') this.#greet(message);
      else if (this.hello) this.#receive(message, this.hello, frame.length);
      else throw new Problem('invalid', 'bad-message', 'The first message must be hello.');
    } catch (error) {
      if (error instanceof Problem) this.#refuse(error.message);
      else this.#fail(error);
    }
  }

  #greet(hello: Hello): void {
    if (this.hello) throw new Problem('invalid', 'bad-message', 'A connection has only one hello.');
    const { appId, appName } = this.#caller.identity;
    if (appId !== null && appName !== hello.app) {
      this.#caller.refused();
      throw new Problem('forbidden', 'wrong-app', `The token is not for the app "${hello.app}".`);
    }
    this.hello = hello;
    this.#parts.greeted(this, hello);
    this.#parts.log.info({ app: hello.app, address: hello.address }, 'executor connected');
    this.#send({ type: 'welcome', pingMs: this.#parts.pingMs });
    this.#ping(true);
  }

  #receive(message: ExecutorMessage, hello: Hello, length: number): void {
    switch (message.type) {
      case 'answer':
        this.#questions.settle(message.seq, {
          kind: 'answer',
          declined: message.declined,
          standings: message.standings,
        });
        break;
      case 'report':
        this.#store(message, length).catch((error) => this.#fail(error));
        break;
      case 'pong':
        if (message.seq === this.#rollCall?.seq) this.#register(hello, this.#rollCall.sentAt, message);
        break;
      case 'drain':
        this.hello = { ...hello, draining: true };
        this.#ping(true);
        break;
      case 'declare':
        if (!this.#declared) void this.#declare(hello, message.jobs);
        this.#declared = true;
        break;
      case 'bye':
        // It answers in order and reads nothing after this, so it never saw what it has not answered.
        this.#questions.settleAll({ kind: 'unsent', message: 'The executor has shut down.' });
        this.close('It shut down.');
        this.#parts.scheduler.deregister(hello.app, hello.address).catch((error) => this.#fail(error));
    }
  }

  #ping(rollCall: boolean): void {
    this.#send({ type: 'ping', seq: ++this.#pings, rollCall });
    if (rollCall) this.#rollCall = { seq: this.#pings, sentAt: performance.now() };
  }

  /** Only on a fresh answer: a node that thaws must not claim, from old frames, an executor that has moved on. */
  #register(hello: Hello, askedAt: number, { now, running = [] }: { now: number; running?: readonly number[] }): void {
    const { scheduler, nodeId, pingMs, log } = this.#parts;
    this.#rollCall = null;
    const tripMs = performance.now() - askedAt;
    if (tripMs > ANSWER_SWEEPS * pingMs) {
      this.#ping(true);
      return;
    }
    const { app, address, offers, labels, capacity, draining } = hello;
    // Its clock was read at some moment of the trip, so a difference of less than half the trip says nothing.
    const difference = now - (Date.now() - tripMs / 2);
    const clockSkewMs = Math.abs(difference) <= tripMs / 2 + 1 ? 0 : Math.round(difference);
    const { tokenId } = this.#caller.identity;
    const registration = { address, tokenId, via: nodeId, offers, labels, capacity, draining, clockSkewMs };
    void scheduler.register(app, registration);
    this.#stopUnwanted(address, running).catch((error) => log.debug({ err: error }, 'left until the next roll call'));
  }

  /** Stops what the server has ended or moved while it could not reach the executor. */
  async #stopUnwanted(address: string, running: readonly number[]): Promise<void> {
    const unwanted = new Set(running);
    for (const { attempt } of await loadAttempts(this.#parts.database, running)) {
      const underWay = attempt.state === 'sending' || attempt.state === 'running';
      if (underWay && attempt.executor === address) unwanted.delete(attempt.id);
    }
    if (unwanted.size > 0) this.ask({ type: 'stop', attempts: [...unwanted].map((id) => [id, 0]) }, () => {});
  }

  /** An attempt's log is stored before its result, so that whoever sees it ended can read all of it. */
  async #store({ seq, logs, results }: Report, length: number): Promise<void> {
    const { logWriter, scheduler } = this.#parts;
    const onlyApp = this.#caller.identity.appId;
    this.#unstoredLength += length;
    if (this.#unstoredLength > MAX_UNSTORED_LENGTH) return this.#refuse('Too many reports are unacknowledged.');
    if (logs.length > 0) this.#logsStored = logWriter.write({ onlyApp, logs, isWanted: () => !this.#closed });
    await this.#logsStored;
    if (results.length > 0) {
      const cleaned = results.map(
        ({ id, outcome, message, final }): Result => ({
          attemptId: id,
          outcome,
          message: resultText(message, MAX_OUTPUT_LENGTH),
          final,
        }),
      );
      if ((await scheduler.report(cleaned, onlyApp)) > 0) this.#caller.refused();
    }
    this.#unstoredLength -= length;
    this.#send({ type: 'ack', seq });
  }

  async #declare({ app, address }: Hello, jobs: readonly DeclaredJob[]): Promise<void> {
    const { log, pingMs } = this.#parts;
    while (!this.#closed) {
      try {
        const warnings = await declareJobs(this.#parts, app, address, jobs);
        for (const warning of warnings) log.warn({ app, address }, warning);
        return this.#send({ type: 'declared', warnings });
      } catch (error) {
        // A conflict is usual, when the executors of a new version start together.
        const level = error instanceof Problem && error.kind === 'conflict' ? 'debug' : 'warn';
        log[level]({ app, address, reason: (error as Error).message }, 'declared jobs will be saved later');
        await sleep(pingMs, null, { ref: false });
      }
    }
  }

  #refuse(message: string): void {
    this.#parts.log.warn({ app: this.hello?.app, address: this.hello?.address, reason: message }, 'executor refused');
    this.#send({ type: 'refusal', message });
    this.close(message);
  }

  /** The executor reconnects, and sends again whatever was not acknowledged. */
  #fail(error: unknown): void {
    this.#parts.log.warn({ err: error, address: this.hello?.address }, "an executor's message could not be taken");
    this.close('The server could not take its message.');
  }

  #send(message: ServerMessage): void {
    if (!this.#closed) this.#caller.socket.send(JSON.stringify(message));
  }
}
