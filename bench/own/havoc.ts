/** Kills and freezes nodes, and restarts their database, at times that a seed decides. */
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../load/window.ts';
import type { ServerProcess } from './server-process.ts';
import type { Scene } from './shape.ts';

export interface Faults {
  kills: number;
  freezes: number;
  databaseRestarts: number;
  databaseCrashes: number;
  /** Nodes that ended without being killed. */
  exits: number;
}

/** Gives numbers from `least` up to `most`. */
type Dice = (least: number, most: number) => number;

const START_TRIES = 120;

function dice(seed: string): Dice {
  let throws = 0;
  return (least, most) =>
    least + ((most - least) * createHash('sha256').update(`${seed} ${throws++}`).digest().readUInt32BE()) / 2 ** 32;
}

/** Runs are stored and sent in the first part of each second, so that is where a fault has most to break. */
const busyMoment = (roll: Dice): Promise<void> => sleep(1000 - (Date.now() % 1000) + roll(0, 1) ** 3 * 400);

/** A node does not start while its database is down, so this tries again as a supervisor would. */
async function revive(node: ServerProcess): Promise<void> {
  for (let tries = 1; !node.isRunning; tries++) {
    await node.start().catch((error) => (tries < START_TRIES ? sleep(500) : Promise.reject(error)));
  }
}

/** Faults of nodes and of the database come independently, so they also overlap. All are over when this resolves. */
export async function wreakHavoc(
  { nodes, databaseServer, window }: Scene,
  seed: number,
  say: (what: string) => void,
): Promise<Faults> {
  const faults = { kills: 0, freezes: 0, databaseRestarts: 0, databaseCrashes: 0, exits: 0 };

  async function harmNode(roll: Dice, turn: number): Promise<void> {
    const place = Math.floor(roll(0, nodes.length));
    const node = nodes[place] as ServerProcess;
    // Some end before the node's lease does, and some after.
    const forMs = Math.round(roll(500, 9000));
    const kills = (turn + seed) % 2 === 0;
    say(`${kills ? 'killing' : 'freezing'} node ${place} for ${forMs} ms`);
    if (!node.isRunning) faults.exits++;
    faults[kills ? 'kills' : 'freezes']++;
    if (kills) await node.end('SIGKILL');
    else node.signal('SIGSTOP');
    await sleep(forMs);
    node.signal('SIGCONT');
    await revive(node);
  }

  async function harmDatabase(roll: Dice, turn: number): Promise<void> {
    const crashes = (turn + seed) % 2 === 0;
    const forMs = Math.round(roll(0, 6000));
    say(`${crashes ? 'killing' : 'stopping'} the database for ${forMs} ms`);
    faults[crashes ? 'databaseCrashes' : 'databaseRestarts']++;
    await (crashes ? databaseServer?.kill() : databaseServer?.stop());
    await sleep(forMs);
    await databaseServer?.start();
  }

  /** However short the window, there are `atLeast` turns. */
  async function repeat(harm: typeof harmNode, restMs: [number, number], atLeast: number): Promise<void> {
    const roll = dice(`${seed} ${harm.name}`);
    await until(window.start);
    for (let turn = 0; ; turn++) {
      const at = Date.now() + roll(...restMs) / (turn === 0 ? 2 : 1);
      if (turn >= atLeast && at > window.end - 3000) return;
      await until(at);
      await busyMoment(roll);
      await harm(roll, turn);
    }
  }

  await Promise.all([repeat(harmNode, [1000, 7000], 2), repeat(harmDatabase, [15_000, 40_000], 1)]);
  await until(window.end);
  faults.exits += nodes.filter(({ isRunning }) => !isRunning).length;
  return faults;
}
