/** `npm run faults`: a cluster under load and random faults must lose and double nothing. */
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { numberFrom, runAndExit } from './command-line.ts';
import { type Faults, wreakHavoc } from './own/havoc.ts';
import { type DatabaseKind, SERVER_DATABASES } from './own/installation.ts';
import { PLAIN, type Shape } from './own/shape.ts';
import { runTrial } from './own/trial.ts';

interface Flags {
  database: DatabaseKind;
  minutes: number;
  jobs: number;
  seed: number;
  verbose?: boolean;
}

function minutes(text: string): number {
  if (Number(text) >= 0.25 && Number(text) <= 120) return Number(text);
  throw new InvalidArgumentError('It must be from 0.25 to 120.');
}

const command = new Command('npm run faults --')
  .description('Starts a database and three nodes, and kills, freezes and restarts them under load.')
  .addOption(new Option('--database <kind>', 'the database to start').choices(SERVER_DATABASES).makeOptionMandatory())
  .option('--minutes <number>', 'how long the load lasts', minutes, 10)
  .option('--jobs <number>', 'runs a second', numberFrom(1), 1000)
  .option('--seed <number>', 'decides the faults and their times', numberFrom(0), randomInt(1_000_000))
  .option('--verbose', "show each fault and the nodes' logs");

await runAndExit(command, async () => {
  const { database, minutes, jobs, seed, verbose } = command.opts<Flags>();
  const seconds = Math.round(minutes * 60);
  const say = (what: string): unknown => verbose && console.error(`${new Date().toISOString()} ${what}`);
  const shape: Shape = {
    ...PLAIN,
    database,
    nodes: 3,
    jobs,
    apps: 6,
    executors: 2,
    seconds,
    warmup: 0,
    // Long enough for an attempt that was lost to be shown as such.
    drain: 180,
    mayStartLate: true,
    // However long faults overlap, every instant is to run.
    variants: [{ misfire: 'all', queue: 1000 }],
    alongside: (scene) => wreakHavoc(scene, seed, say),
  };
  const { expected, delivered, missing, extra, early, repeated, unreported, lateMs, history, alongside } =
    await runTrial(shape, { verbose });
  const faults = alongside as Faults;
  const passed =
    missing + extra + early + unreported + faults.exits === 0 && repeated <= faults.freezes && history.exact;
  const executors = { expected, delivered, missing, extra, early, repeated, unreported, lateMs };
  console.log(JSON.stringify({ passed, database, seed, seconds, faults, executors, history }));
  return passed;
});
