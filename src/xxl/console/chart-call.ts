import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { visibleScope } from '../../api/rest/permissions.ts';
import type { Services } from '../../api/rest/services.ts';
import type { RunState } from '../../engine/records.ts';
import { Problem } from '../../problem.ts';
import { parseInstant, readTime, wallText } from '../../schedule/instant.ts';
import { DAY_SECONDS } from '../../schedule/zone.ts';
import { countRuns } from '../../store/queries/run-counts.ts';
import { serve } from './calls.ts';
import { STATES_OF_STATUS } from './log-calls.ts';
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
      const dateOf = (day: number): string => wallText(day * DAY_SECONDS).slice(0, 10);
      const startOf = (day: number): number => parseInstant(dateOf(day), scheduler.zone);
      const days: Record<RunState, number>[] = [];
      for (let day = first; day <= last; day++) {
        days.push(await countRuns(database, visibleScope(request), startOf(day), startOf(day + 1)));
      }
      const chart: Record<string, unknown> = { triggerDayList: days.map((_, index) => dateOf(first + index)) };
      for (const [name, status] of Object.entries({ Suc: 1, Fail: 2, Running: 3 })) {
        const counts = days.map((day) => sum((STATES_OF_STATUS[status] ?? []).map((state) => day[state])));
        chart[`triggerDayCount${name}List`] = counts;
        chart[`triggerCount${name}Total`] = sum(counts);
      }
      return success(request, chart);
    },
  });
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
