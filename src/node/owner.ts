import type { Logger } from 'pino';
import { CalendarShelf } from '../calendars/shelf.ts';
import { Engine } from '../engine/engine.ts';
import type { Facts, Letter, News } from '../engine/events.ts';
import type { Output } from '../engine/output.ts';
import type { Surroundings } from '../engine/state/app.ts';
import { Problem } from '../problem.ts';
import { type Database, StoreError } from '../store/database.ts';
import { readRunIdFloor } from '../store/installation.ts';
import { raiseFence } from '../store/leases.ts';
import {
  inParts,
  latestRunId,
  loadFutures,
  loadJobs,
  loadSnapshot,
  recordedAmong,
  wakingJobIds,
} from '../store/lookups.ts';
import { type Clock, JUMP_MS } from './clock.ts';
import { Duty, RETRY_MS } from './duty.ts';
import { type Envelope, IN_DOUBT, NOT_APPLIED, NOT_STORABLE, refusal } from './envelope.ts';
import { batchLength, changesShadow, gatherFacts, namesCalendar } from './facts.ts';
import type { IdPool } from './id-pool.ts';

/** Jobs are brought into memory this long before they are due, and at least half as long. */
const HORIZON_MS = 60_000;

export interface OwnerContext {
  readonly nodeId: string;
  readonly database: Database;
  readonly clock: Clock;
  readonly env: Surroundings & { readonly ids: IdPool };
  readonly log: Logger;
  /** The engine may have something to store or to do. */
  onChange(owner: Owner): void;
  onLoaded(): void;
  /** Another node has the app, or it was deleted. */
  onLost(owner: Owner): void;
}

/** One app's share of a commit. */
export interface Batch {
  readonly owner: Owner;
  readonly engine: Engine;
  readonly fence: number;
  /** The commit is stamped no earlier, so that whoever loads the app next sees that a rewind is still owed. */
  readonly rewindFrom: number;
  readonly output: Output;
  readonly envelopes: readonly Envelope[];
  readonly barriers: readonly (() => void)[];
}

/**
 * This node's ownership of one app: its engine, and all that feeds the engine from the store.
 *
 * Results and other news of attempts in memory are applied at once. Everything that needs a look-up takes its turn
 * in one lane, which first waits until all that the engine has decided is stored, and so never reads stale rows.
 */
export class Owner {
  readonly appId: number;
  name = '';
  fence = 0;
  /** Null while it is being loaded. A new one is built whenever a commit fails. */
  engine: Engine | null = null;
  /** From a failure until the next commit succeeds. Meanwhile it commits alone, so that it can harm no other app. */
  isSuspect = false;
  /** It is being handed over: it takes results, and starts nothing. */
  isLeaving = false;
  /** The hand-over can wait no longer, so deliveries that are not yet written are withheld. */
  isMuted = false;
  /** Deliveries whose receipt has not come. */
  delivering = 0;

  readonly #context: OwnerContext;
  readonly #lane: Duty;
  readonly #calendars = new CalendarShelf();
  #inbox: Envelope[] = [];
  #applied: Envelope[] = [];
  #barriers: (() => void)[] = [];
  #loadedThrough = -1;
  /** How far the clock had got before it was put back. 0 once the cursors have been rewound. */
  #rewindFrom = 0;
  #reloadAt = 0;
  /** After the database refused a commit, so many letters are applied one by one to find the one at fault. */
  #singly = 0;
  /** The scheduled instants of a commit that a unique key refused. */
  #contested: { jobId: number; instant: number }[] = [];
  #closed = false;

  constructor(appId: number, context: OwnerContext) {
    this.appId = appId;
    this.#context = context;
    this.#lane = new Duty(`read the state of app ${appId}`, context.log, () => this.#work());
    this.#lane.wake();
  }

  post(envelope: Envelope): void {
    if (this.#closed) envelope.settle(null);
    else if (this.#singly === 0 && this.#applyAtOnce(envelope.letter)) {
      envelope.reply = { outcome: null };
      this.#applied.push(envelope);
    } else {
      this.#inbox.push(envelope);
      this.#lane.wake();
    }
  }

  /** Returns whether that was all. Applying news twice does no harm, so the lane may take the same letter whole. */
  #applyAtOnce(letter: Letter): boolean {
    if (letter.kind !== 'results' && letter.kind !== 'receipt') return false;
    if (!this.engine) return false;
    const done = this.use((engine, now) => {
      if (letter.kind === 'results')
        return letter.results.filter((result) => !engine.takeResult(result, now)).length === 0;
      if (!engine.hasAttempt(letter.attemptId)) return false;
      engine.takeReceipt(letter.attemptId, letter.sentAt, letter.receipt, now);
      return true;
    });
    // The engine threw. Only the lane can set aside a letter that makes it throw again.
    if (done === undefined) this.#singly = this.#inbox.length + 1;
    return done ?? false;
  }

  hear(news: News): void {
    this.use((engine, now) => engine.hear(news, now));
    if (news.kind !== 'clock-jumped') return;
    if (news.byMs < 0) this.#rewindFrom = Math.max(this.#rewindFrom, this.#context.clock.now() - news.byMs);
    this.#lane.wake();
  }

  /** Lets `action` work on the engine, if there is one. An engine that throws is in no known state, and is replaced. */
  use<Value>(action: (engine: Engine, now: number) => Value): Value | undefined {
    const now = this.#context.clock.now();
    if (!this.engine) return undefined;
    try {
      const value = action(this.engine, now);
      this.#context.onChange(this);
      return value;
    } catch (error) {
      this.#discardEngine(error, []);
      return undefined;
    }
  }

  /** Resolves when what the engine has decided so far is stored, or the engine is gone. */
  flushed(): Promise<void> {
    if (!this.engine) return Promise.resolve();
    this.#context.onChange(this);
    return new Promise((resolve) => this.#barriers.push(resolve));
  }

  takeBatch(): Batch | null {
    const { engine } = this;
    if (!engine) return null;
    const batch = {
      owner: this,
      engine,
      fence: this.fence,
      rewindFrom: this.#rewindFrom,
      output: engine.takeOutput(),
      envelopes: this.#applied,
      barriers: this.#barriers,
    };
    this.#applied = [];
    this.#barriers = [];
    return batch;
  }

  committed({ engine, envelopes, barriers }: Batch): void {
    if (engine === this.engine) this.isSuspect = false;
    for (const envelope of envelopes) envelope.settle(envelope.reply ?? null);
    for (const release of barriers) release();
  }

  /** `alone` says that no other app shared the commit, so the fault, if it lies in the data, is this app's. */
  failed({ engine, output, envelopes, barriers }: Batch, error: unknown, alone: boolean): void {
    const failure = error instanceof StoreError ? error.failure : 'rejected';
    const refused = failure === 'rejected' || failure === 'duplicate';
    const [only] = envelopes;
    const retried: Envelope[] = [];
    for (const envelope of envelopes) {
      const isCommand = envelope.letter.kind === 'command';
      if (isCommand && error instanceof StoreError && error.inDoubt && !envelope.mail) envelope.settle(IN_DOUBT);
      // The mailbox still has the letter if, and only if, the commit failed.
      else if (envelope.mail && !refused) envelope.settle(null);
      else retried.push(envelope);
    }
    if (refused && alone && this.#singly > 0 && envelopes.length === 1 && only?.letter.kind === 'command') {
      only.isPoison = true;
    }
    if (failure === 'duplicate') {
      this.#contested = output.newRuns
        .filter(({ cause }) => cause === 'schedule' || cause === 'catch-up')
        .map(({ jobId, listedAt }) => ({ jobId, instant: listedAt }));
    }
    if (engine === this.engine) this.#discardEngine(error, retried);
    else this.#requeue(retried);
    if (refused) this.#singly = retried.length + 1;
    else {
      // The cause may be a letter that its sender withdrew, and others that wait here may be gone too.
      for (const envelope of this.#inbox) if (envelope.mail) envelope.settle(null);
      this.#inbox = this.#inbox.filter(({ mail }) => !mail);
    }
    for (const release of barriers) release();
  }

  #discardEngine(error: unknown, retried: Envelope[]): void {
    const details = error instanceof StoreError ? { cause: error.message } : { err: error };
    if (!this.isSuspect)
      this.#context.log.error({ app: this.name, ...details }, 'could not store changes; reloading the app');
    // The first reload is at once. Further ones wait, in case the fault is here to stay.
    this.#reloadAt = this.isSuspect ? performance.now() + RETRY_MS : 0;
    this.isSuspect = true;
    this.#dropEngine(retried);
  }

  #dropEngine(retried: Envelope[]): void {
    this.engine = null;
    this.#requeue([...retried, ...this.#applied.splice(0)]);
    for (const release of this.#barriers.splice(0)) release();
  }

  #requeue(envelopes: Envelope[]): void {
    if (this.#closed) for (const envelope of envelopes) envelope.settle(null);
    else this.#inbox = [...envelopes, ...this.#inbox];
    this.#lane.wake();
  }

  /** Called every few seconds at least. */
  tend(): void {
    const now = performance.now();
    const expired = (envelope: Envelope): boolean => now > (envelope.expiresAt ?? Infinity);
    for (const envelope of this.#inbox.filter(expired)) envelope.settle(NOT_APPLIED);
    this.#inbox = this.#inbox.filter((envelope) => !expired(envelope));
    if (this.#isHorizonNear()) this.#lane.wake();
  }

  /** Gives up the app. Letters that are not stored go on to its next owner. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    void this.#lane.stop();
    this.#dropEngine([]);
    this.#requeue(this.#inbox.splice(0));
  }

  #isHorizonNear(): boolean {
    return this.#context.clock.now() + HORIZON_MS / 2 > this.#loadedThrough;
  }

  async #work(): Promise<number> {
    const { engine } = this;
    if (this.isLeaving) return Infinity;
    if (!engine) return Math.max(0, this.#reloadAt - performance.now()) || this.#load();
    if (this.#rewindFrom === 0 && !this.#isHorizonNear() && this.#inbox.length === 0) return Infinity;
    // A letter that arrives during the wait may speak of a change which the commit in hand does not have.
    const envelopes = this.#inbox.slice(0, this.#singly > 0 ? 1 : batchLength(this.#inbox));
    await this.flushed();
    if (engine !== this.engine) return 0;
    if (this.#rewindFrom > 0) await this.#rewind(engine);
    else if (this.#isHorizonNear()) await this.#extendHorizon(engine);
    else if (envelopes.length > 0) await this.#readLetters(engine, envelopes);
    return 0;
  }

  async #load(): Promise<number> {
    const { database, nodeId, clock, env } = this.#context;
    const lease = await raiseFence(database, this.appId, nodeId);
    if (!lease) {
      if (!this.#closed) this.#context.onLost(this);
      return Infinity;
    }
    const snapshot = await loadSnapshot(database, this.appId);
    await env.ids.skipPast(Math.max(await latestRunId(database, this.appId), await readRunIdFloor(database)));
    await this.#calendars.refresh(database.lookup);
    const engine = new Engine(snapshot, { ...env, calendars: this.#calendars }, clock.now());
    if (this.#rewindFrom > 0 || lease.committedAt > clock.now() + JUMP_MS) await this.#rewind(engine);
    const recorded = await recordedAmong(database, this.#contested);
    engine.adoptJobs(
      await loadJobs(
        database,
        this.appId,
        recorded.map(({ jobId }) => jobId),
      ),
    );
    for (const instant of recorded) engine.hear({ kind: 'already-recorded', ...instant }, clock.now());
    if (this.#closed) return Infinity;

    this.#contested = [];
    this.#loadedThrough = -1;
    this.name = snapshot.app.name;
    this.fence = lease.fence;
    this.engine = engine;
    // What is already known of the attempts goes in before the engine starts to wonder about them.
    for (const envelope of this.#inbox.splice(0)) this.post(envelope);
    this.#context.onChange(this);
    this.#context.onLoaded();
    return 0;
  }

  async #rewind(engine: Engine): Promise<void> {
    const { database, clock, env } = this.#context;
    // The engine must draw the line between past and future where the look-up did, even if the clock jumps again.
    const now = clock.now();
    const jumped = clock.jumpedMs;
    for (const futures of inParts(await loadFutures(database, this.appId, now))) {
      engine.adoptJobs(
        await loadJobs(
          database,
          this.appId,
          futures.map(({ jobId }) => jobId),
        ),
      );
      await env.ids.skipPast(0);
      engine.rewind(futures, now);
    }
    if (clock.jumpedMs >= jumped) this.#rewindFrom = 0;
    this.#context.onChange(this);
  }

  async #extendHorizon(engine: Engine): Promise<void> {
    const { database, clock } = this.#context;
    const through = clock.now() + HORIZON_MS;
    for (const ids of inParts(await wakingJobIds(database, this.appId, this.#loadedThrough, through))) {
      engine.adoptJobs(
        await loadJobs(
          database,
          this.appId,
          ids.filter((id) => !engine.hasJob(id)),
        ),
      );
      this.#context.onChange(this);
    }
    if (engine !== this.engine) return;
    this.#loadedThrough = through;
    engine.releaseJobs(through);
  }

  async #readLetters(engine: Engine, envelopes: readonly Envelope[]): Promise<void> {
    const { database, env } = this.#context;
    const letters = envelopes.map(({ letter }) => letter);
    if (letters.some(changesShadow)) await env.ids.skipPast(await readRunIdFloor(database));
    if (letters.some(namesCalendar)) await this.#calendars.refresh(database.lookup);
    const facts = await gatherFacts(database, { id: this.appId, name: this.name }, engine, letters);
    for (const [place, envelope] of envelopes.entries()) {
      // The rest stays in the inbox for another pass if anything has changed meanwhile.
      if (engine !== this.engine || this.isLeaving || this.#inbox[0] !== envelope) return;
      if (!env.ids.plentiful) return env.ids.fill();
      this.#inbox.shift();
      this.#applied.push(envelope);
      if (envelope.isPoison) envelope.reply = NOT_STORABLE;
      else this.#apply(envelope, facts[place] ?? {});
      this.#context.onChange(this);
    }
    if (this.#singly === 0) return;
    await this.flushed();
    if (engine === this.engine) this.#singly--;
  }

  #apply(envelope: Envelope, facts: Facts | Problem): void {
    this.use((engine, now) => {
      try {
        if (facts instanceof Problem) throw facts;
        envelope.reply = { outcome: engine.read(envelope.letter, facts, now) };
      } catch (error) {
        envelope.isPoison = !(error instanceof Problem);
        if (error instanceof Problem) envelope.reply = refusal(error);
        else throw error;
      }
    });
  }
}
