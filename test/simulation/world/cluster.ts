/** The real nodes, each in a simulated process, and the way to call them. */
import { type Logger, pino } from 'pino';
import type { Limits } from '../../../src/engine/limits.ts';
import type { Link } from '../../../src/links/link.ts';
import { Node } from '../../../src/node/node.ts';
import { databaseOn } from '../../../src/store/drivers/lanes.ts';
import type { SimulatedDatabase } from './database.ts';
import { Process } from './time.ts';
import type { World } from './world.ts';

export const ZONE = 'UTC';
const CALL_WAIT_MS = 25_000;
const STOP_WAIT_MS = 30_000;

export interface Member {
  readonly process: Process;
  readonly node: Node;
  isListening: boolean;
}

export interface ClusterOptions {
  readonly limits: Limits;
  readonly timerGrainMs: number;
  linkFrom(process: Process): Link;
}

/** The caller gave up, so the call may or may not have had its effect. */
export class NoAnswer extends Error {}

export class Cluster {
  readonly #world: World;
  readonly #database: SimulatedDatabase;
  readonly #options: ClusterOptions;
  readonly #members: Member[] = [];

  constructor(world: World, database: SimulatedDatabase, options: ClusterOptions) {
    this.#world = world;
    this.#database = database;
    this.#options = options;
  }

  get living(): Member[] {
    return this.#members.filter(({ process }) => process.isAlive);
  }

  /** Starts a node. Like a service manager, it starts another if that one fails to. */
  start(): void {
    const { limits, timerGrainMs, linkFrom } = this.#options;
    const process = new Process(this.#world.time, `node ${this.#members.length + 1}`);
    process.timerGrainMs = timerGrainMs;
    process.after(0, async () => {
      const link = linkFrom(process);
      const node = new Node({
        database: databaseOn(this.#database.backendFor(process)),
        log: this.#logger(),
        zone: ZONE,
        retentionMs: 0,
        limits,
        tokens: { secretFor: () => null },
        linkFor: () => link,
      });
      const member = { process, node, isListening: false };
      this.#members.push(member);
      try {
        await node.start();
        member.isListening = true;
        this.#world.note('node started');
      } catch {
        process.isAlive = false;
        this.#world.time.outside.after(1000, () => this.start());
      }
    });
  }

  /** As on SIGTERM, with a SIGKILL if that takes too long. */
  stop(member: Member, then: () => void): void {
    const { process, node } = member;
    const exit = (): void => {
      if (process.isAlive) then();
      process.isAlive = false;
    };
    this.#world.time.outside.after(STOP_WAIT_MS, exit);
    process.after(0, async () => {
      await node.leave().catch(() => {});
      member.isListening = false;
      await node.stop();
      exit();
    });
  }

  /** Makes a call from the process in hand to any node that listens. */
  call<Value>(request: (node: Node) => Promise<Value>): Promise<Value> {
    const { random, time } = this.#world;
    const caller = time.current;
    const listening = this.living.filter(({ isListening }) => isListening);
    return new Promise((resolve, reject) => {
      caller.after(listening.length > 0 ? CALL_WAIT_MS : 1, () => reject(new NoAnswer()));
      const member = random.pick(listening);
      member?.process.after(random.int(1, 5), () => {
        request(member.node).then(
          (value) => caller.after(1, () => resolve(value)),
          (error) => caller.after(1, () => reject(error)),
        );
      });
    });
  }

  #logger(): Logger {
    const write = (line: string): void => {
      const { msg, err, cause } = JSON.parse(line);
      this.#world.note(`log: ${msg}`, cause);
      const isBug = err !== undefined || /^(Type|Range|Reference)Error/.test(cause ?? '');
      this.#world.check(!isBug, 'The node throws nothing unforeseen', err?.stack ?? cause);
    };
    return pino({ level: 'warn', base: null, timestamp: false }, { write });
  }
}
