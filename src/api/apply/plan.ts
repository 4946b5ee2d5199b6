/** Works out what applying job files would change, and all that speaks against it. It changes nothing. */

import { setImmediate as yieldToSchedules } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import { CalendarShelf } from '../../calendars/shelf.ts';
import { jobSpec, nameSpec } from '../../engine/job-spec.ts';
import { restoreSecrets } from '../../job-secrets.ts';
import { holdsTooManyValues } from '../../json-size.ts';
import { Problem } from '../../problem.ts';
import { type CurrentJob, currentJobs } from '../../store/queries/applied.ts';
import { readApps } from '../../store/queries/apps.ts';
import { readSpec } from '../../store/queries/stored-spec.ts';
import { didYouMean } from '../../suggest.ts';
import { MAX_VALUES } from '../http/input.ts';
import { iso } from '../rest/convert.ts';
import type { Services } from '../rest/services.ts';
import { readBasis } from './basis.ts';
import { changedFields } from './changed-fields.ts';
import { checkChildren } from './children.ts';
import { type AppDraft, type Draft, type Edit, isPresent } from './draft.ts';
import { FireTimes } from './fire-times.ts';
import { warnOfOffers } from './offers.ts';
import type { ApplyInput, Plan, Remark } from './schemas.ts';
import { faultsOf } from './spec-faults.ts';

/** The longest that checking keeps the thread that fires jobs. */
const SLICE_MS = 10;

export async function draftPlan(services: Services, request: FastifyRequest, input: ApplyInput): Promise<Draft> {
  const db = services.database.read;
  const known = new Map((await readApps(db, null)).map((app) => [app.name, app]));
  const apps = new Map<string, AppDraft>();
  for (const name of new Set(input.files.map(({ app }) => app))) {
    const stored = known.get(name);
    // The same words for an app that is hidden and for one that does not exist.
    if (stored ? !request.principal.can('view', stored.id) : !request.principal.can('admin')) {
      throw new Problem('not-found', 'app-not-found', `There is no app ${name}. An administrator can create it.`);
    }
    const current = stored ? await currentJobs(db, stored.id) : new Map();
    apps.set(name, { name, stored, current, listed: new Map(), edits: [], adopted: [] });
  }

  const setting = { zone: services.scheduler.zone, calendars: await CalendarShelf.read(db) };
  const planner = new Planner(new FireTimes(setting, Date.now()));
  for (const { app: name, exported, jobs } of input.files) {
    const app = apps.get(name) as AppDraft;
    const seenUntil = app.stored ? readBasis(app.stored, exported) : 0;
    for (const job of jobs) await planner.take(app, job.name, job.spec, seenUntil);
  }
  for (const app of apps.values()) await planner.takeUnlisted(app, input.prune);

  for (const { name: app } of [...apps.values()].filter(({ stored }) => !stored)) {
    const message = `is new to this server.${didYouMean(app, [...known.keys()])}`;
    planner.plan.warnings.push({ app, job: null, field: null, code: 'new-app', message });
  }

  const draft = { apps, plan: planner.plan };
  const visible = (app: string): boolean => apps.has(app) || request.principal.can('view', known.get(app)?.id);
  await checkChildren(services.database, draft, visible);
  await warnOfOffers(db, draft);
  return draft;
}

class Planner {
  readonly plan: Plan = { changes: [], unchanged: 0, unlisted: [], faults: [], conflicts: [], warnings: [] };
  readonly #fireTimes: FireTimes;
  #sliceEndsAt = 0;

  constructor(fireTimes: FireTimes) {
    this.#fireTimes = fireTimes;
  }

  async take(app: AppDraft, name: string, written: unknown, seenUntil: number): Promise<void> {
    await this.#share();
    try {
      this.#compare(app, name, written, seenUntil);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const { code, message, field = null } = error;
      this.plan.faults.push({ app: app.name, job: name, field, code, message });
    }
  }

  async takeUnlisted(app: AppDraft, prune: boolean): Promise<void> {
    for (const [name, current] of app.current) {
      if (app.listed.has(name) || !isPresent(current)) continue;
      await this.#share();
      if (prune) this.#add(app, { name, current, before: readSpec(current.spec).spec, spec: undefined }, []);
      else this.plan.unlisted.push(`${app.name}/${name}`);
    }
  }

  async #share(): Promise<void> {
    if (performance.now() < this.#sliceEndsAt) return;
    await yieldToSchedules();
    this.#sliceEndsAt = performance.now() + SLICE_MS;
  }

  #compare(app: AppDraft, name: string, written: unknown, seenUntil: number): void {
    const about = { app: app.name, job: name };
    if (app.listed.has(name)) throw new Problem('invalid', 'duplicate-job', 'is defined twice');
    app.listed.set(name, null);
    const badName = nameSpec.safeParse(name).error?.issues[0];
    if (badName) throw new Problem('invalid', 'invalid-input', `the name ${badName.message}`);
    if (holdsTooManyValues(written, MAX_VALUES)) {
      throw new Problem('too-large', 'too-large', `is over the limit of ${MAX_VALUES} JSON values`);
    }
    const current = app.current.get(name);
    const parsed = jobSpec.safeParse(restoreSecrets(written, () => current && readSpec(current.spec).spec));
    if (!parsed.success) {
      this.plan.faults.push(...faultsOf(parsed.error).map((fault) => ({ ...about, ...fault })));
      return;
    }
    const spec = parsed.data;
    app.listed.set(name, spec);

    const stored = current && (current.spec === JSON.stringify(spec) ? { spec, fault: null } : readSpec(current.spec));
    const fields = stored ? changedFields(stored.spec, spec) : [];
    if (isPresent(current) && fields.length === 0 && !stored?.fault) {
      this.plan.unchanged++;
      if (current.applied !== 'saved') app.adopted.push(current);
      return;
    }
    const conflict = current && conflictOf(current, seenUntil);
    this.#add(app, { name, spec, before: stored?.spec, current, forced: conflict !== undefined }, fields);
    if (conflict) this.plan.conflicts.push({ ...about, field: null, ...conflict });
    if (current?.paused || app.stored?.paused) {
      const message = `stays paused${current?.paused ? '' : ', as its app is'}`;
      this.plan.warnings.push({ ...about, field: null, code: 'paused', message });
    }
  }

  #add(app: AppDraft, edit: Edit, fields: Plan['changes'][number]['fields']): void {
    const { name, spec, current } = edit;
    const { fires, mistakes } = this.#fireTimes.compare(edit);
    const saving = isPresent(current) ? 'update' : current ? 'restore' : 'create';
    app.edits.push(edit);
    this.plan.changes.push({ app: app.name, job: name, kind: spec ? saving : 'delete', fields, fires });
    for (const message of mistakes) {
      this.plan.warnings.push({ app: app.name, job: name, field: 'schedule', code: 'likely-mistake', message });
    }
  }
}

/** A job is in conflict if its last change came neither from an apply, nor before the export that the file began as. */
function conflictOf(job: CurrentJob, seenUntil: number): Pick<Remark, 'code' | 'message'> | undefined {
  if (job.archived_at !== null) {
    if (job.applied === 'deleted' || job.archived_at <= seenUntil) return undefined;
    return { code: 'deleted-on-server', message: `was deleted on the server at ${iso(job.archived_at)}` };
  }
  if (job.applied !== null || job.updated_at <= seenUntil) return undefined;
  return { code: 'edited-on-server', message: `was saved on the server by ${job.saved_by} at ${iso(job.updated_at)}` };
}
