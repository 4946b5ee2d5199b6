import { z } from 'zod';
import { durationSpec } from './duration.ts';

const KINDS = ['cron', 'every', 'delay', 'at'] as const;

/** When a job fires, exactly as the user typed it. */
export const scheduleSpec = z
  .strictObject({
    cron: z.string().optional().describe('A Quartz cron expression, seconds first, or a five-field crontab one.'),
    every: durationSpec.optional().describe('A fixed interval of at least 1s.'),
    from: z.string().optional().describe('The first fire of an interval. One interval after saving.'),
    delay: durationSpec.optional().describe('The wait after each run ends, at least 1s.'),
    at: z.string().optional().describe('One time, in ISO 8601.'),
    zone: z.string().optional().describe("An IANA time zone, for cron and for times with no offset. The server's."),
    start: z.string().optional().describe('Nothing fires before this date or time.'),
    end: z.string().optional().describe('Nothing fires after this date or time. A date includes its whole day.'),
    jitter: durationSpec.optional().describe('Each run is held back by a random time of up to this.'),
  })
  .superRefine((spec, context) => {
    if (KINDS.filter((kind) => spec[kind] !== undefined).length !== 1) {
      context.addIssue({ code: 'custom', message: `a schedule needs exactly one of ${KINDS.join(', ')}` });
    }
  });

export type ScheduleSpec = z.output<typeof scheduleSpec>;
