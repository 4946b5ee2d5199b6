import { createHash } from 'node:crypto';
import { Random } from './random.ts';
import { VirtualTime } from './time.ts';

/** How likely each small fault is, per call. */
export interface Weather {
  readonly database: number;
  readonly network: number;
  readonly handlers: number;
  /** That a node freezes between its permit and its write. */
  readonly freezeAtWrite: number;
}

export const CALM: Weather = { database: 0, network: 0, handlers: 0, freezeAtWrite: 0 };

/** What every part of one simulation shares. */
export class World {
  readonly time = new VirtualTime();
  readonly random: Random;
  weather = CALM;
  /** The most by which any two clocks, or one clock at two times, have disagreed. */
  clockSpreadMs = 0;
  readonly violations: string[] = [];
  /** How often each thing happened, to show what a set of seeds has covered. */
  readonly tally = new Map<string, number>();
  readonly #digest = createHash('sha1');
  readonly #trace: ((line: string) => void) | undefined;

  constructor(seed: number, trace?: (line: string) => void) {
    this.random = new Random(seed);
    this.#trace = trace;
  }

  /** Stands for all that was noted, so two simulations can be shown to be the same. */
  get digest(): string {
    return this.#digest.copy().digest('hex');
  }

  note(what: string, detail: unknown = ''): void {
    const { now, current } = this.time;
    const line = `${now.toFixed(0)} ${current.name}: ${what} ${JSON.stringify(detail)}`;
    this.tally.set(what, (this.tally.get(what) ?? 0) + 1);
    this.#digest.update(line);
    this.#trace?.(line);
  }

  /** Records a violation of the named rule unless it `holds`. */
  check(holds: unknown, rule: string, detail: unknown): void {
    if (holds) return;
    this.note('VIOLATION', rule);
    this.violations.push(`${rule}, at ${this.time.now.toFixed(0)} ms: ${JSON.stringify(detail)}`);
  }
}
