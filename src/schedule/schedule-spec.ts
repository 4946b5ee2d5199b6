import { z } from 'zod';
import { Problem } from '../problem.ts';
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
