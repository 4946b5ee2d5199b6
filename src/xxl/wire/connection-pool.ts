import type { NoAnswer } from './answers.ts';
import { type Call, Connection, type ConnectionOwner, type ConnectionSettings } from './connection.ts';

const WITHHELD: NoAnswer = { kind: 'withheld', message: 'It was withdrawn before it was sent' };
const CROWDED: NoAnswer = { kind: 'crowded', message: 'The executor is too slow to take what is waiting for it' };
const COMPACT_AFTER = 1024;

/** Up to `size` connections to one executor, opened on demand, and the calls that wait for them in order. */
export class ConnectionPool implements ConnectionOwner {
  readonly #settings: ConnectionSettings;
  readonly #size: number;
  readonly #onTrouble: (message: string) => void;
  readonly #connections = new Set<Connection>();
  readonly #connecting = new Set<Connection>();
  /** The most recently used is taken first, so that spare ones lapse. */
  readonly #free: Connection[] = [];
  /** Calls before `#next` have left. Shifting a long array would cost time in proportion to its length. */
  #queue: Call[] = [];
  #next = 0;
  #clockMs = 0;

  constructor(settings: ConnectionSettings, size: number, onTrouble: (message: string) => void) {
    this.#settings = settings;
    this.#size = size;
    this.#onTrouble = onTrouble;
  }

  /** How many calls have yet to be written. */
  get waiting(): number {
    return this.#queue.length - this.#next;
  }

  get inUse(): boolean {
    return this.#connections.size > 0;
  }

  /** Never settles the call before it returns. */
  submit(call: Call): void {
    const connection = this.#free.pop();
    if (connection === undefined) {
      call.queuedAt = this.#clockMs;
      this.#queue.push(call);
      this.#grow();
    } else if (!connection.send(call)) {
      this.#free.push(connection);
      settleSoon(call, WITHHELD);
    }
  }

  onFree(connection: Connection): void {
    if (this.#connecting.size > 0) this.#connecting.delete(connection);
    for (let call = this.#take(); call !== undefined; call = this.#take()) {
      if (connection.send(call)) return;
      settleSoon(call, WITHHELD);
    }
    this.#free.push(connection);
  }

  onClosed(connection: Connection, trouble: string | null): void {
    this.#connections.delete(connection);
    this.#connecting.delete(connection);
    const at = this.#free.indexOf(connection);
    if (at >= 0) this.#free.splice(at, 1);
    if (trouble === null) this.#grow();
    else this.#onTrouble(trouble);
  }

  /** Answers every waiting call as never sent. */
  turnAway(message: string): void {
    const outcome: NoAnswer = { kind: 'unreachable', message };
    for (let call = this.#take(); call !== undefined; call = this.#take()) settleSoon(call, outcome);
  }

  /** Enforces every deadline, in place of a timer for each call. */
  sweep(stepMs: number, elapsedMs: number): void {
    this.#clockMs += stepMs;
    for (const connection of [...this.#connections]) connection.age(stepMs, elapsedMs);
    const overdue = this.#clockMs - this.#settings.timeouts.waitMs;
    while ((this.#queue[this.#next]?.queuedAt ?? overdue) < overdue) settleSoon(this.#take() as Call, CROWDED);
  }

  close(message: string): void {
    this.turnAway(message);
    for (const connection of this.#connections) connection.close(message);
  }

  #grow(): void {
    if (this.#connections.size >= this.#size || this.#connecting.size >= this.waiting) return;
    const connection = new Connection(this.#settings, this);
    this.#connections.add(connection);
    this.#connecting.add(connection);
  }

  #take(): Call | undefined {
    if (this.waiting === 0) return undefined;
    const call = this.#queue[this.#next++];
    if (this.waiting === 0 || (this.#next > COMPACT_AFTER && this.#next > this.waiting)) {
      this.#queue = this.#queue.slice(this.#next);
      this.#next = 0;
    }
    return call;
  }
}

/** Lets the pool finish what it is doing before the caller, who may submit again, hears of it. */
function settleSoon(call: Call, outcome: NoAnswer): void {
  queueMicrotask(() => call.settle(outcome));
}
