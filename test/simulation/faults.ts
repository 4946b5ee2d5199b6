/** The large faults. The small ones, which strike single calls, are the world's `weather`. */
import type { Cluster } from './world/cluster.ts';
import type { SimulatedDatabase } from './world/database.ts';
import type { SimulatedExecutor } from './world/executor.ts';
import type { World } from './world/world.ts';

export interface FaultsContext {
  readonly world: World;
  readonly database: SimulatedDatabase;
  readonly cluster: Cluster;
  readonly executors: readonly SimulatedExecutor[];
  /** The longest that a fault lasts, and the furthest that a clock jumps. */
  readonly longestMs: number;
}

export class Faults {
  /** By when every fault so far will be over. */
  overAt = 0;
  /** The furthest that a wrong clock got. */
  latestWrongTime = 0;
  readonly #context: FaultsContext;
  #clockErrors = [0];

  constructor(context: FaultsContext) {
    this.#context = context;
  }

  /** Notes the fault, and returns how long it is to last. */
  #begin(what: string, who: string): number {
    const { world, longestMs } = this.#context;
    const ms = world.random.spread(longestMs / 12, longestMs);
    world.note(`fault: ${what}`, [who, ms]);
    this.overAt = Math.max(this.overAt, world.time.now + ms);
    return ms;
  }

  strikeNode(): void {
    const { world, cluster, database } = this.#context;
    const member = world.random.pick(cluster.living.filter(({ isListening }) => isListening));
    if (!member) return;
    const { process } = member;
    const fault = world.random.pick([
      'node crashed',
      'node stopped',
      'node frozen',
      'node cut off',
      'lease cut off',
    ] as const);
    const ms = this.#begin(fault, process.name);
    const restart = (): void => void world.time.outside.after(ms, () => cluster.start());
    if (fault === 'node frozen') process.freeze(ms);
    else if (fault === 'node cut off') database.cutOff(ms, { process });
    else if (fault === 'lease cut off') database.cutOff(ms, { process, role: 'lease' });
    else if (fault === 'node stopped') cluster.stop(member, restart);
    else {
      process.isAlive = false;
      restart();
    }
  }

  strikeDatabase(): void {
    this.#context.database.cutOff(this.#begin('database down', 'all'));
  }

  strikeExecutor(): void {
    const { world, executors } = this.#context;
    const executor = world.random.pick(executors.filter(({ process }) => process.isAlive));
    if (!executor) return;
    const fault = world.random.pick([
      'executor hung',
      'executor crashed',
      'executor replaced',
      'executor left',
    ] as const);
    const ms = this.#begin(fault, executor.process.name);
    if (fault === 'executor hung') executor.process.freeze(ms);
    else {
      if (fault === 'executor left') executor.sayGoodbye();
      executor.crash({ losesLogs: fault === 'executor replaced' });
      world.time.outside.after(ms, () => executor.start());
    }
  }

  /** Sets a node's clock wrong, and right again later. */
  strikeClock(): void {
    const { world, cluster, longestMs } = this.#context;
    const process = world.random.pick(cluster.living)?.process;
    if (process?.clockErrorMs !== 0) return;
    process.clockErrorMs = world.random.pick([1, 1, -1]) * world.random.spread(200, 2 * longestMs);
    this.#clockErrors.push(process.clockErrorMs);
    world.clockSpreadMs = Math.max(...this.#clockErrors) - Math.min(...this.#clockErrors);
    world.time.outside.after(this.#begin('clock jumped', `${process.name} by ${process.clockErrorMs}`), () => {
      world.note('clock corrected', process.name);
      this.latestWrongTime = Math.max(this.latestWrongTime, process.wallClock);
      process.clockErrorMs = 0;
    });
  }
}
