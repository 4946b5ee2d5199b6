/** Looks up what a batch of letters needs, since the engine cannot. */
import { parseJobReference } from '../engine/definition.ts';
import type { Engine } from '../engine/engine.ts';
import type { Facts, Letter } from '../engine/events.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import { takeNumbers } from '../store/installation.ts';
import { childrenOf, jobIdsByName, loadAttempts, loadJobs, loadRun, runIdForRequest } from '../store/lookups.ts';

const MAX_BATCH = 500;
const MAX_DESCENDANTS = 2000;

/** Letters with a key in common depend on each other's changes, so each needs the one before it to be stored. */
function keysOf(letter: Letter): string[] {
  if (letter.kind === 'results') return letter.results.map(({ attemptId }) => `attempt ${attemptId}`);
  if (letter.kind === 'receipt') return [`attempt ${letter.attemptId}`];
  if (letter.kind !== 'command') return [];
  const { command } = letter;
  if (command.kind === 'start-run' && command.requestKey !== undefined)
    return [`key ${command.jobId} ${command.requestKey}`];
  if (command.kind !== 'save-job') return [];
  return command.spec.then.length > 0 ? [`job ${command.name}`, 'children'] : [`job ${command.name}`];
}

/** How many letters from the front can be looked up together. */
export function batchLength(queue: readonly { letter: Letter }[]): number {
  const seen = new Set<string>();
  let length = 0;
  for (const { letter } of queue) {
    const keys = keysOf(letter);
    if (length === MAX_BATCH || keys.some((key) => seen.has(key))) break;
    for (const key of keys) seen.add(key);
    length++;
  }
  return length;
}

function jobNameIn(letter: Letter): string | undefined {
  if (letter.kind === 'parent-succeeded') return letter.job;
  return letter.kind === 'command' && letter.command.kind === 'save-job' ? letter.command.name : undefined;
}

/** Hands the engine the jobs that the letters name, and returns each letter's facts, or why it is refused. */
export async function gatherFacts(
  database: Database,
  app: { id: number; name: string },
  engine: Engine,
  letters: readonly Letter[],
): Promise<(Facts | Problem)[]> {
  const named = await jobIdsByName(
    database,
    app.id,
    letters.flatMap((letter) => jobNameIn(letter) ?? []),
  );
  const needsId = (letter: Letter): boolean =>
    letter.kind === 'command' &&
    letter.command.kind === 'save-job' &&
    (letter.command.renameOnClash === true || !named.has(letter.command.name));
  const newJobs = letters.filter(needsId).length;
  let nextJobId = newJobs > 0 ? await takeNumbers(database, 'job', newJobs) : 0;
  const jobIds = new Set(named.values());

  const reported = letters.flatMap((letter) => {
    if (letter.kind === 'results') return letter.results.map(({ attemptId }) => attemptId);
    return letter.kind === 'receipt' ? [letter.attemptId] : [];
  });
  const stored = await loadAttempts(
    database,
    reported.filter((id) => !engine.hasAttempt(id)),
  );
  const attempts = new Map(stored.filter(({ appId }) => appId === app.id).map((each) => [each.attempt.id, each]));

  async function factsOf(letter: Letter): Promise<Facts | Problem> {
    const jobId = named.get(jobNameIn(letter) ?? '');
    if (letter.kind !== 'command') return { jobId, attempts };
    const { command } = letter;
    if ('jobId' in command) jobIds.add(command.jobId);
    if (command.kind === 'save-job') {
      const spareJobId = needsId(letter) ? nextJobId++ : undefined;
      const self = command.renameOnClash ? '' : command.name;
      return (await checkChildren(database, app.name, self, command.spec.then)) ?? { jobId, spareJobId };
    }
    if (command.kind === 'start-run' && command.requestKey !== undefined) {
      return { requestRunId: await runIdForRequest(database, command.jobId, command.requestKey) };
    }
    const run = 'runId' in command ? await loadRun(database, app.id, command.runId) : undefined;
    if (run) jobIds.add(run.run.jobId);
    return { run };
  }

  const facts = await Promise.all(letters.map(factsOf));
  engine.adoptJobs(
    await loadJobs(
      database,
      app.id,
      [...jobIds].filter((id) => !engine.hasJob(id)),
    ),
  );
  return facts;
}

/** Refuses a child that does not exist, and any chain of children that leads back to the job. */
async function checkChildren(
  database: Database,
  app: string,
  job: string,
  children: string[],
): Promise<Problem | null> {
  const visited = new Set<string>();
  const shown = (path: string[]): string => path.map((step) => step.replace(`${app}/`, '')).join(' → ');

  async function walk(path: string[], inApp: string, references: string[]): Promise<Problem | null> {
    for (const reference of references) {
      const { app: childApp, job: child } = parseJobReference(reference);
      const step = `${childApp ?? inApp}/${child}`;
      if (step === path[0]) {
        return new Problem(
          'invalid',
          'child-cycle',
          `Child jobs would form a cycle: ${shown([...path, step])}.`,
          'then',
        );
      }
      if (visited.has(step)) continue;
      if (visited.add(step).size > MAX_DESCENDANTS) {
        return new Problem(
          'invalid',
          'too-many-children',
          `A job may lead to at most ${MAX_DESCENDANTS} others.`,
          'then',
        );
      }
      const next = await childrenOf(database, childApp ?? inApp, child);
      if (!next && path.length === 1) {
        return new Problem('invalid', 'unknown-child', `There is no job ${shown([step])} to start on success.`, 'then');
      }
      const problem = await walk([...path, step], childApp ?? inApp, next ?? []);
      if (problem) return problem;
    }
    return null;
  }
  return walk([`${app}/${job}`], app, children);
}
