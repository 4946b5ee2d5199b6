/** Checks the jobs that jobs start, as they will be once every app is applied. */
import { parseJobReference } from '../../engine/definition.ts';
import { type JobSpec, jobsStartedBy } from '../../engine/job-spec.ts';
import type { Database } from '../../store/database.ts';
import { childrenOf } from '../../store/lookups.ts';
import type { Draft } from './draft.ts';

type Children = ReturnType<typeof jobsStartedBy>;

const MAX_SHOWN_OF_CYCLE = 20;

/** Jobs are named app/job throughout. */
function fullName(inApp: string, reference: string): string {
  const { app, job } = parseJobReference(reference);
  return `${app ?? inApp}/${job}`;
}

const appOf = (name: string): string => parseJobReference(name).app ?? '';

export async function checkChildren(
  database: Database,
  { apps, plan }: Draft,
  visible: (app: string) => boolean,
): Promise<void> {
  const deleted = new Set(plan.changes.flatMap(({ app, job, kind }) => (kind === 'delete' ? `${app}/${job}` : [])));
  const lookedUp = new Map<string, Children | undefined>();
  const walked = new Set<string>();

  /** Undefined if there will be no such job. */
  async function startedBy(name: string): Promise<Children | undefined> {
    const { job } = parseJobReference(name);
    const listed = apps.get(appOf(name))?.listed.get(job);
    if (listed !== undefined) return listed ? jobsStartedBy(listed) : [];
    if (deleted.has(name)) return undefined;
    if (!lookedUp.has(name)) lookedUp.set(name, await childrenOf(database, appOf(name), job));
    return lookedUp.get(name);
  }

  /** `trail` leads to the job. No job is walked twice, so the cost follows the number of links. */
  async function cycleFrom(name: string, trail: Set<string>): Promise<string[] | undefined> {
    if (trail.has(name)) return [...trail, name].slice([...trail].indexOf(name));
    if (walked.has(name)) return undefined;
    walked.add(name);
    trail.add(name);
    for (const { reference } of (await startedBy(name)) ?? []) {
      const cycle = await cycleFrom(fullName(appOf(name), reference), trail);
      if (cycle) return cycle;
    }
    trail.delete(name);
    return undefined;
  }

  async function check(app: string, job: string, spec: JobSpec, before: JobSpec | undefined): Promise<void> {
    const kept = new Set(before && jobsStartedBy(before).map(({ reference }) => reference));
    for (const { reference, field } of jobsStartedBy(spec)) {
      const child = fullName(app, reference);
      const fault = (code: string, message: string): unknown => plan.faults.push({ app, job, field, code, message });
      if (deleted.has(child)) fault('unknown-child', `starts ${reference}, which pruning would delete`);
      else if (kept.has(reference)) continue;
      else if (!visible(appOf(child)) || !(await startedBy(child))) {
        fault('unknown-child', `there is no job ${reference} to start`);
      } else {
        const cycle = (await cycleFrom(child, new Set([`${app}/${job}`])))?.slice(0, MAX_SHOWN_OF_CYCLE);
        const shown = cycle?.map((name) => (visible(appOf(name)) ? name : '…')).join(' → ');
        if (shown) fault('child-cycle', `the jobs would start each other in a cycle: ${shown}`);
      }
    }
  }

  for (const app of apps.values()) {
    const edits = new Map(app.edits.map((edit) => [edit.name, edit]));
    for (const [job, spec] of app.listed) {
      if (!spec) continue;
      const edit = edits.get(job);
      const before = edit?.current?.archived_at === null ? edit.before : undefined;
      await check(app.name, job, spec, edit ? before : spec);
    }
  }
}
