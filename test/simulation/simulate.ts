/** One simulation from start to end: set up, a storm of faults and commands, calm, and the reckoning. */
import { pino } from 'pino';
import { DEFAULT_LIMITS, type Limits } from '../../src/engine/limits.ts';
import { migrate } from '../../src/store/migrations/migrate.ts';
import { checkChildren } from './checks/children.ts';
import { Executions } from './checks/executions.ts';
import { History } from './checks/history.ts';
import { checkInstants } from './checks/instants.ts';
import { checkPauses } from './checks/pauses.ts';
import { checkNothingLeaked, stalledJobs, unfinished } from './checks/recovery.ts';
import { checkWorkflows } from './checks/workflows.ts';
import { Faults } from './faults.ts';
import { Users } from './users.ts';
import { Cluster } from './world/cluster.ts';
import { SimulatedDatabase } from './world/database.ts';
import { SimulatedExecutor } from './world/executor.ts';
import { SimulatedLink } from './world/link.ts';
import { CALM, World } from './world/world.ts';

/** Far above what a sound node needs, so reaching it means that a loop spins. */
const MAX_EVENTS = 3_000_000;

export interface Scenario {
  /** More than one needs a database server. */
  readonly nodes: number;
  /** The seconds in a unit of time. Schedules, handlers, faults and the engine's waits all scale with it. */
  readonly unit: number;
  /** How many units the storm lasts. */
  readonly storm: number;
  /** Unless this is set, they jump in some seeds. */
  readonly clocksJump?: boolean;
  readonly ignoresFencing?: boolean;
}

/** Short waits and small bounds, so that a short storm reaches them all. */
function limitsFor(unitMs: number): Limits {
  return {
    ...DEFAULT_LIMITS,
    noExecutorWait: 15 * unitMs,
    heartbeat: 15 * unitMs,
    silence: 5 * unitMs,
    resultWait: 10 * unitMs,
    dialOutResultWait: 6 * unitMs,
    stopWait: 15 * unitMs,
    catchUp: 8,
    sendingWithEvidence: 6,
    sendingWithoutEvidence: 2,
    inquiries: 3,
  };
}

/** The seed decides everything. It ends at the first violation. */
export async function simulate(seed: number, scenario: Scenario, trace?: (line: string) => void): Promise<World> {
  const world = new World(seed, trace);
  const kind = scenario.nodes > 1 ? 'postgres' : 'sqlite';
  const database = new SimulatedDatabase(world, { kind, ignoresFencing: scenario.ignoresFencing ?? false });
  const onRejection = (error: unknown): void =>
    world.check(false, 'No rejection goes unhandled', (error as Error).stack);
  process.on('unhandledRejection', onRejection);
  try {
    await world.time.run(
      world.random,
      () => story(world, database, scenario),
      () => {
        world.check(world.time.events < MAX_EVENTS, 'No loop spins', world.time.current.name);
        return world.violations.length > 0;
      },
    );
  } finally {
    process.off('unhandledRejection', onRejection);
    database.sqlite.close();
  }
  return world;
}

async function story(world: World, database: SimulatedDatabase, scenario: Scenario): Promise<void> {
  const { nodes, unit, storm } = scenario;
  const { random, time } = world;
  const unitMs = 1000 * unit;
  const pass = (units: number): Promise<void> => time.outside.sleep(units * unitMs);
  const eventually = async (rule: string, remaining: () => unknown[]): Promise<void> => {
    for (let waited = 0; waited < 400 && remaining().length > 0; waited++) await pass(1);
    world.check(remaining().length === 0, rule, remaining().slice(0, 3));
  };

  await migrate(database.backendFor(time.outside), pino({ enabled: false }));
  const history = new History(world, database);
  const executions = new Executions(world, database, history);
  const executors = new Map<string, SimulatedExecutor>();
  const cluster = new Cluster(world, database, {
    limits: limitsFor(unitMs),
    timerGrainMs: unit > 1 ? unitMs / 4 : random.pick([0, 100, 100, 150]),
    linkFrom: (process) => new SimulatedLink(world, process, executors, (...sent) => executions.permitted(...sent)),
  });
  const clocksJump = scenario.clocksJump ?? random.chance(0.35);
  const jobSetting = { random, unit, anchorsIntervals: clocksJump };
  const users = new Users({ world, database, cluster, history, paused: executions.paused, jobSetting });

  for (let count = 0; count < nodes; count++) cluster.start();
  await time.outside.sleep(500);
  const apps = ['pay', 'shop', 'mail'].slice(0, random.int(1, 3));
  for (const name of apps) {
    const id = await cluster.call((node) => node.ensureApp(name, { name: 'setup', origin: null, reason: null }));
    for (let left = random.int(1, 3); left > 0; left--) {
      const exclusive = random.pick(['job', 'job', 'job', 'handler', 'none'] as const);
      const options = {
        app: { id, name },
        address: `${name}-${left}`,
        exclusive,
        keepsLogs: exclusive !== 'handler' && random.chance(0.85),
        resendsResults: random.chance(0.6),
        capacity: random.pick([undefined, undefined, 3]),
        heartbeatMs: 5 * unitMs,
        workMs: 2 * unitMs,
      };
      world.note('executor', options);
      executors.set(options.address, new SimulatedExecutor(world, cluster, executions, options));
    }
    for (let left = random.int(2, 5); left > 0; left--) await users.createJob(id);
  }

  const firstJobs = database.rows<{ id: number }>('select id from belfry_jobs').map(({ id }) => id);

  // Each seed leaves some faults out and makes others common, since one kind of trouble can hide another.
  const rate = (most: number): number => random.pick([0, most / 4, most]);
  world.weather = { database: rate(0.08), network: rate(0.08), handlers: rate(0.16), freezeAtWrite: rate(0.008) };
  const faults = new Faults({ world, database, cluster, executors: [...executors.values()], longestMs: 25 * unitMs });
  const strikes: [number, () => void][] = [
    [rate(0.25), () => faults.strikeNode()],
    [rate(0.05), () => faults.strikeDatabase()],
    [rate(0.2), () => faults.strikeExecutor()],
    [clocksJump ? random.pick([0.05, 0.3]) : 0, () => faults.strikeClock()],
  ];
  const acts: Promise<void>[] = [];
  const actsPerUnit = random.pick([0.2, 1, 3]);
  for (const end = time.now + storm * unitMs; time.now < end; await pass(random.next() / 2)) {
    for (const [perUnit, strike] of strikes) if (random.chance(perUnit / 4)) strike();
    if (random.chance(actsPerUnit / 4)) acts.push(users.act());
  }

  world.weather = CALM;
  world.note('calm');
  await Promise.all([...acts, time.outside.sleep(Math.max(0, faults.overAt + 1 - time.now))]);
  await eventually('Every node becomes ready', () => {
    const ready = cluster.living.filter(
      ({ node, process, isListening }) => isListening && node.isReady() && !process.isFrozen,
    );
    return ready.length === nodes ? [] : [ready.length];
  });
  await time.outside.sleep(Math.max(0, faults.latestWrongTime - Date.now()));
  const sure = { firstJobs, from: Date.now() };
  await users.resumeEverything();
  await eventually('Schedules go on', () => stalledJobs(database, history, 2 * unitMs));
  const atWork = (): unknown[] => [...executors.values()].filter(({ isIdle }) => !isIdle).map(({ options }) => options);
  // A command whose outcome was unknown may yet switch a job on, and then this goes round again.
  do {
    for (let tries = 0; !(await users.switchSchedulesOff()); tries++) {
      world.check(tries < 10, 'Commands work again', tries);
      await pass(1);
    }
    await eventually('Everything drains', () => [...unfinished(database, history), ...atWork()]);
    await pass(4);
    await eventually('Everything drains', () => unfinished(database, history));
  } while (!(await users.switchSchedulesOff()));

  await checkNothingLeaked(world, apps.length, 1.5 * unitMs);
  await eventually('Everything drains', () => unfinished(database, history));
  executions.checkVerdicts();
  users.checkAnswers();
  checkInstants(world, database, history, sure);
  checkPauses(world, database, history);
  checkWorkflows(world, database, history);
  checkChildren(world, database, history);
}
