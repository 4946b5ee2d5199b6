import { z } from 'zod';
import { durationMs, durationSpec } from '../schedule/duration.ts';

/** The highest threshold of failures in a row. The engine notes every failure up to it. */
export const MOST_FAILURES = 20;

export const channelName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, 'must be 1 to 64 letters, digits, dots, dashes or underscores');

export const emailAddress = z.email({ pattern: z.regexes.html5Email, error: 'must be an email address' }).max(254);

/** What an app sets for all its jobs. A job's own settings win, field by field. */
export const appAlertSpec = z.strictObject({
  enabled: z.boolean().optional().describe('False opens no incidents. True.'),
  channels: z.array(channelName).max(20).optional().describe('Where messages go. The default channels.'),
  email: z.array(emailAddress).max(50).optional().describe('Addresses to mail as well. None.'),
  failures: z.int().min(1).max(MOST_FAILURES).optional().describe('So many failed runs in a row open an incident. 1.'),
  lateAfter: durationSpec.optional().describe('A due run has not started for this long. 5m; 0 is never.'),
  noExecutorAfter: durationSpec.optional().describe('A due run has had no executor for this long. 1m; 0 is never.'),
  longerThan: durationSpec.optional().describe('A run has been under way for this long. Never.'),
  remind: durationSpec
    .refine((value) => durationMs(value) === 0 || durationMs(value) >= 60_000, {
      error: 'must be 0 or at least 1m',
      when: ({ issues }) => issues.length === 0,
    })
    .optional()
    .describe('The wait before the first reminder, which then doubles up to a day. 1h; 0 is never.'),
  runbook: z
    .url({ protocol: /^https?$/ })
    .max(500)
    .optional()
    .describe('A page that says what to do.'),
});
export type AppAlertSpec = z.output<typeof appAlertSpec>;

export const alertSpec = appAlertSpec.extend({
  successWithin: durationSpec.optional().describe('The job must succeed at least this often, paused or not. Never.'),
});
export type AlertSpec = z.output<typeof alertSpec>;
