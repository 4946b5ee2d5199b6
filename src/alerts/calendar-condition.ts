import { outlookOf } from '../calendars/coverage.ts';
import { CalendarShelf } from '../calendars/shelf.ts';
import { UNIT_MS } from '../schedule/duration.ts';
import { readAppAlerts } from '../store/alerts/policies.ts';
import { type CalendarUser, jobsOnCalendars } from '../store/calendars.ts';
import type { Reader } from '../store/queries/reader.ts';
import type { Condition, Finding } from './conditions.ts';

/** Finding a calendar's jobs reads every job, so it is done only this often, or when a calendar begins to run out. */
const SEARCH_EVERY_MS = UNIT_MS.h;

/** Calendars that are about to run out, once for each app with an enabled job on them. */
export function calendarsRunningOut(db: Reader, zone: () => string): Condition {
  const shelf = new CalendarShelf();
  let searched = { names: '', at: 0, users: [] as CalendarUser[] };
  return {
    kinds: ['calendar'],
    everyMs: 5000,
    async find(now) {
      await shelf.refresh(db);
      const ends = new Map<string, string>();
      for (const name of shelf.names) {
        const calendar = shelf.get(name);
        const outlook = calendar && outlookOf(calendar, now, zone());
        if (outlook?.runningOut && outlook.noDataFrom) ends.set(name, outlook.noDataFrom);
      }
      const names = [...ends.keys()].join();
      if (names !== searched.names || Math.abs(now - searched.at) > SEARCH_EVERY_MS) {
        const jobs = names ? (await jobsOnCalendars(db, null)).filter(({ enabled }) => enabled) : [];
        searched = { names, at: now, users: [...new Map(jobs.map((job) => [subjectOf(job), job])).values()] };
      }
      const settings = await readAppAlerts(db, [...new Set(searched.users.map(({ appId }) => appId))]);
      return searched.users.flatMap((user): Finding[] => {
        const { appId, calendar: name } = user;
        const noDataFrom = ends.get(name);
        if (!noDataFrom || settings.get(appId)?.enabled === false) return [];
        return [{ subject: subjectOf(user), appId, jobId: null, name, kind: 'calendar', evidence: { noDataFrom } }];
      });
    },
  };
}

function subjectOf({ appId, calendar }: CalendarUser): string {
  return `calendar:${appId}:${calendar}`;
}
