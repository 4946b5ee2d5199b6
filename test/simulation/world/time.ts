/**
 * Virtual time. One event runs at a time, in one simulated process, and all the promises that it sets off settle
 * before the next. So the timers and clocks that any code sees can simply be those of the process in hand.
 * Processes must reach each other only through `Process.after`, never by awaiting each other's promises.
 */
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { Timeline } from '../../../src/engine/timeline.ts';
import type { Random } from './random.ts';

/** A Saturday evening before the clocks go forward in Europe. */
export const EPOCH = Date.UTC(2031, 2, 29, 21, 59, 30);
/** However coarse a process's `timerGrainMs`, shorter timers than this are on time. */
const PRECISE_MS = 200;

class Timer {
  readonly process: Process;
  action: (() => void) | null;

  constructor(process: Process, action: () => void) {
    this.process = process;
    this.action = action;
  }

  unref(): this {
    return this;
  }
}

export class Process {
  readonly name: string;
  /** How far its wall clock is ahead of true time. */
  clockErrorMs = 0;
  /** Its longer timers fire late, at multiples of this. A node that mostly sleeps then costs little to simulate. */
  timerGrainMs = 0;
  isAlive = true;
  readonly #time: VirtualTime;
  /** What came due while it was frozen, in order. Null if it is not frozen. */
  #overdue: Timer[] | null = null;

  constructor(time: VirtualTime, name: string) {
    this.#time = time;
    this.name = name;
  }

  get wallClock(): number {
    return EPOCH + Math.floor(this.#time.now) + this.clockErrorMs;
  }

  get isFrozen(): boolean {
    return this.#overdue !== null;
  }

  after(ms: number, action: () => void): Timer {
    const timer = new Timer(this, action);
    this.#time.timers.add(this.#time.now + ms, timer);
    return timer;
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  freeze(ms: number): void {
    if (this.#overdue) return;
    const overdue: Timer[] = [];
    this.#overdue = overdue;
    this.#time.outside.after(ms, () => {
      this.#overdue = null;
      for (const timer of overdue) this.#time.timers.add(this.#time.now, timer);
    });
  }

  /** Returns whether the timer may fire now. */
  admits(timer: Timer): boolean {
    this.#overdue?.push(timer);
    return this.isAlive && !this.#overdue;
  }
}

export class VirtualTime {
  /** True milliseconds since `EPOCH`, which is also every process's monotonic clock. */
  now = 0;
  events = 0;
  readonly timers = new Timeline<Timer>();
  /** Where the simulation itself runs. It never fails. */
  readonly outside = new Process(this, 'outside');
  current = this.outside;

  /** Runs `story` to its end, or until `isOver`. Nothing else in this thread runs meanwhile. */
  async run(random: Random, story: () => Promise<void>, isOver: () => boolean): Promise<void> {
    const restore = this.#takeOverGlobals(random);
    let told: Promise<void> | undefined;
    let ended = false;
    const end = (): void => {
      ended = true;
    };
    this.outside.after(0, () => {
      told = story();
      told.then(end, end);
    });
    try {
      while (!ended && !isOver()) {
        this.now = Math.max(this.now, this.timers.firstAt);
        const timer = this.timers.takeDue(this.now);
        if (!timer) throw new Error('The simulation waits for something that will never happen.');
        if (!timer.action || !timer.process.admits(timer)) continue;
        this.current = timer.process;
        this.events++;
        timer.action();
        await promisesSettled();
      }
      if (ended) await told;
    } finally {
      restore();
    }
  }

  #takeOverGlobals(random: Random): () => void {
    const later = (action: (...values: unknown[]) => void, ms = 0, ...values: unknown[]): Timer => {
      const { timerGrainMs: grain } = this.current;
      const isLate = grain > 0 && ms >= Math.min(PRECISE_MS, grain / 10);
      const wait = isLate ? Math.ceil((this.now + ms) / grain) * grain - this.now : ms;
      return this.current.after(Math.max(1, wait), () => action(...values));
    };
    const soon = (action: () => void): Timer => this.current.after(0.125, action);
    const cancel = (timer: Timer | undefined): void => {
      if (timer) timer.action = null;
    };
    const restorers = [
      replace(globalThis, { setTimeout: later, setImmediate: soon, clearTimeout: cancel }),
      replace(timers, {
        setTimeout: (ms: number, value: unknown) => new Promise((resolve) => later(resolve, ms, value)),
        setImmediate: () => new Promise<void>(soon),
      }),
      replace(Date, { now: () => this.current.wallClock }),
      replace(performance, { now: () => this.now }),
      replace(Math, { random: () => random.next() }),
      replace(crypto, {
        randomBytes: (length: number) => Buffer.from(Array.from({ length }, () => random.int(0, 255))),
      }),
    ];
    syncBuiltinESMExports();
    return () => {
      for (const restore of restorers) restore();
      syncBuiltinESMExports();
    };
  }
}

/** A tick that is queued from a promise's reaction runs only when no other reaction is left. */
function promisesSettled(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}

function replace(owner: object, members: Record<string, unknown>): () => void {
  const originals = Object.fromEntries(Object.keys(members).map((name) => [name, Reflect.get(owner, name)]));
  Object.assign(owner, members);
  return () => Object.assign(owner, originals);
}
