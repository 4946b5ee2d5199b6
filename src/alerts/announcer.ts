import type { AlertSpec } from '../engine/alert-spec.ts';
import { type DueNotices, dueNotices, type Incident, incidentsToTell, type Notice } from '../store/alerts/incidents.ts';
import type { Changes, Ledger } from '../store/alerts/ledger.ts';
import { messageRow } from '../store/alerts/messages.ts';
import { readAlertedJobs, readAppAlerts, readSilences } from '../store/alerts/policies.ts';
import { NONE } from '../store/alerts/tables.ts';
import type { Database } from '../store/database.ts';
import { readApps } from '../store/queries/apps.ts';
import { readChannels } from './channels/channel.ts';
import { GATHER_MS, planReminder, resolve } from './lifecycle.ts';
import { messageOf, type Origin } from './message.ts';
import { routesOf } from './routing.ts';

const MOST_IN_A_MESSAGE = 10_000;
/** Of each kind of notice, for each app. What comes due meanwhile joins the next. */
const MESSAGES_PER_MINUTE = 4;
/** Notices that are due this soon go with those that are due now. */
const TAKE_AHEAD_MS: Record<Notice, number> = { opened: GATHER_MS, recovered: GATHER_MS, reminder: 30_000 };
/** How often a message that is held back asks whether its silence was lifted. */
const RECHECK_SILENCE_MS = 30_000;

/** Queues one message for all the incidents of an app that are due the same notice. */
export class Announcer {
  readonly #database: Database;
  readonly #ledger: Ledger;
  readonly #origin: () => Origin;
  #lately: (DueNotices & { at: number })[] = [];

  constructor(database: Database, ledger: Ledger, origin: () => Origin) {
    this.#database = database;
    this.#ledger = ledger;
    this.#origin = origin;
  }

  /** Returns whether it queued anything. */
  async announce(): Promise<boolean> {
    this.#lately = this.#lately.filter(({ at }) => performance.now() - at < 60_000);
    const before = this.#lately.length;
    const due = await dueNotices(this.#database.lookup, Date.now());
    // A recovery goes before the alert of the relapse that follows it.
    for (const notices of due.sort((a, b) => Number(b.notice === 'recovered') - Number(a.notice === 'recovered'))) {
      const recent = this.#lately.filter(({ appId, notice }) => appId === notices.appId && notice === notices.notice);
      if (recent.length >= MESSAGES_PER_MINUTE) continue;
      const queued = await this.#ledger.change((changes) => this.#tell(notices, changes, Date.now()));
      if (queued) this.#lately.push({ ...notices, at: performance.now() });
    }
    return this.#lately.length > before;
  }

  async #tell(due: DueNotices, changes: Changes, now: number): Promise<boolean> {
    const { lookup: db, write } = this.#database;
    const { appId, notice } = due;
    const incidents = await incidentsToTell(db, due, now + TAKE_AHEAD_MS[notice], MOST_IN_A_MESSAGE);
    const jobs = await readAlertedJobs(
      db,
      incidents.flatMap(({ jobId }) => jobId ?? []),
    );
    const silences = new Map((await readSilences(db, [appId], now)).map(({ job_id, ends_at }) => [job_id, ends_at]));
    const ofApp = (await readAppAlerts(db, [appId])).get(appId) ?? {};
    const alertsOf = ({ jobId }: Incident): AlertSpec => jobs.get(jobId ?? NONE)?.alerts ?? ofApp;

    const toTell = incidents.filter((incident) => {
      changes.incidents.add(incident);
      const { jobId } = incident;
      if (jobId !== null && (!jobs.has(jobId) || alertsOf(incident).enabled === false)) {
        resolve(incident, incident.resolution ?? 'ended', incident.resolvedAt ?? now);
        incident.announceAt = null;
        return false;
      }
      const silentUntil = Math.max(silences.get(NONE) ?? 0, silences.get(jobId ?? NONE) ?? 0);
      return moveOn(incident, notice, alertsOf(incident), silentUntil, now);
    });

    const [app] = await readApps(db, [appId]);
    if (!app) return false;
    const routes = routesOf(
      toTell.sort((a, b) => a.id - b.id),
      alertsOf,
      await readChannels(db),
    );
    for (const { channel, to, items } of routes) {
      const message = { ...messageOf(notice, this.#origin(), app.name, items, jobs), to };
      changes.statement(write.insertInto('belfry_messages').values(messageRow(channel.id, message, now)));
      for (const { told } of items) if (!told.includes(channel.name)) told.push(channel.name);
    }
    return routes.length > 0;
  }
}

/** Takes an incident past the notice that is due, or holds it there, and returns whether the notice is to be sent. */
function moveOn(incident: Incident, notice: Notice, alerts: AlertSpec, silentUntil: number, now: number): boolean {
  const silent = silentUntil > now;
  incident.heldUntil = null;
  if (notice === 'recovered') {
    resolve(incident, 'recovered', incident.resolvedAt ?? now);
    return !silent && incident.told.length > 0;
  }
  if (silent && incident.resolvedAt === null) {
    incident.heldUntil = Math.min(silentUntil, now + RECHECK_SILENCE_MS);
    return false;
  }
  if (notice === 'reminder') incident.reminders++;
  incident.announceAt = null;
  planReminder(incident, alerts, now);
  return !silent;
}
