import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { visibleScope } from '../../api/rest/permissions.ts';
import type { Services } from '../../api/rest/services.ts';
import { Problem } from '../../problem.ts';
import { readTime, wallText } from '../../schedule/instant.ts';
import { DAY_SECONDS, zoneNamed } from '../../schedule/zone.ts';
import { resultsByDay } from '../../store/insights/results.ts';
import { dayOf, failuresIn } from '../../store/insights/tally.ts';
import { countUnfinished } from '../../store/queries/run-counts.ts';
import { serve } from './calls.ts';
import { success } from './replies.ts';

const MAX_DAYS = 366;

export function chartCall(server: FastifyInstance, { scheduler, database }: Services): void {
  serve(server, {
    paths: ['/chartInfo'],
    config: { right: 'signed-in' },
    form: z.object({ startDate: z.string(), endDate: z.string() }),
    async handle(form, request) {
      const first = Math.floor(readTime(form.startDate).wall / DAY_SECONDS);
      const last = Math.floor(readTime(form.endDate).wall / DAY_SECONDS);
      if (last < first || last - first >= MAX_DAYS) {
        throw new Problem('invalid', 'invalid-input', `must be within ${MAX_DAYS} days after startDate`, 'endDate');
      }
      const scope = visibleScope(request);
      const days = Array.from({ length: last - first + 1 }, (_, step) => first + step);
      const ended = await resultsByDay(database.read, scope, { first, last });
      const unfinished = await countUnfinished(database, scope);
      const zone = zoneNamed(scheduler.zone);
      const series: Record<string, [day: number, runs: number][]> = {
        Suc: ended.map((day) => [day.id, day.succeeded]),
        Fail: ended.map((day) => [day.id, failuresIn(day) + day.cancelled + day.skipped + day.missed]),
        Running: unfinished.map(({ quarter, runs }) => [dayOf(quarter, zone), runs]),
      };
      const chart: Record<string, unknown> = {
        triggerDayList: days.map((day) => wallText(day * DAY_SECONDS).slice(0, 10)),
      };
      for (const [name, parts] of Object.entries(series)) {
        const byDay = new Map<number, number>();
        for (const [day, runs] of parts) byDay.set(day, (byDay.get(day) ?? 0) + runs);
        const counts = days.map((day) => byDay.get(day) ?? 0);
        chart[`triggerDayCount${name}List`] = counts;
        chart[`triggerCount${name}Total`] = counts.reduce((total, each) => total + each, 0);
      }
      return success(request, chart);
    },
  });
}
