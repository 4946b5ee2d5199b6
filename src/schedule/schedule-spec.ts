import { z } from 'zod';
import { Problem } from '../problem.ts';
import { calendarName } from './calendar/calendar-spec.ts';
import { compileSchedule } from './compile.ts';
import { durationSpec } from './duration.ts';
import { parseEnd, parseInstant } from './instant.ts';

/** The server's zone is not known here, but it lies between these. */
const OUTERMOST_ZONES = ['Etc/GMT+12', 'Etc/GMT-14'];

const scheduleFields = z.strictObject({
  cron: z.string().optional().describe('A Quartz cron expression, seconds first, or a five-field crontab one.'),
  every: durationSpec.optional().describe('A fixed interval of at least 1s.'),
  from: z.string().optional().describe('The first fire of an interval. One interval after saving.'),
  delay: durationSpec.optional().describe('The wait after each run ends, at least 1s.'),
  at: z.string().optional().describe('One time, in ISO 8601.'),
  zone: z.string().optional().describe("An IANA time zone, for cron and for times with no offset. The server's."),
  start: z.string().optional().describe('Nothing fires before this date or time.'),
  end: z.string().optional().describe('Nothing fires after this date or time. A date includes its whole day.'),
  jitter: durationSpec.optional().describe('Each run is held back by a random time of up to this.'),
  calendar: calendarName.optional().describe('Fires only on its working days, and outside its blackouts.'),
  dayOff: z
    .enum(['skip', 'next', 'previous'])
    .optional()
    .describe('A fire on a day off is dropped, or moves to the next or the previous working day. Skip.'),
  workday: z
    .int()
    .min(-31)
    .max(31)
    .refine((n) => n !== 0, 'counts from 1, or from -1 for the last')
    .optional()
    .describe('Fires only on this working day of each month: 1 is the first, and -1 the last.'),
  unknownYear: z
    .enum(['miss', 'weekdays', 'run'])
    .optional()
    .describe('In a year with no data: record each instant as missed, go by the weekdays, or run every day. Miss.'),
});

export type ScheduleSpec = z.output<typeof scheduleFields>;

/** When a job fires, exactly as the user typed it. What this accepts, `compileSchedule` compiles. */
export const scheduleSpec = scheduleFields.superRefine((spec, context) => {
  if (context.issues.length > 0) return;
  try {
    compileSchedule(spec, { zone: 'UTC', anchor: 0 });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    context.addIssue({ code: 'custom', path: error.field?.split('.').slice(1), message: error.message });
    return;
  }
  if (endsBeforeStart(spec)) context.addIssue({ code: 'custom', path: ['end'], message: 'must not be before start' });
});

function endsBeforeStart({ start, end, zone }: ScheduleSpec): boolean {
  if (start === undefined || end === undefined) return false;
  return (zone ? [zone] : OUTERMOST_ZONES).every((name) => parseEnd(end, name) < parseInstant(start, name));
}
