import { z } from 'zod';
import { wholeNumber } from './common.ts';
import { runParams } from './runs.ts';

export const attemptParams = runParams.extend({ attempt: wholeNumber });

export const logQuery = z.strictObject({ fromLine: wholeNumber.max(2 ** 31 - 1).default(1) });

const missing = z
  .object({ code: z.enum(['missing', 'oversized', 'unreachable']), message: z.string() })
  .nullable()
  .describe('Why the log cannot be read.');

export const logAnswer = z.object({
  text: z.string().describe('Whole lines, starting at `fromLine`.'),
  nextLine: z.int().describe('The `fromLine` to ask for next.'),
  more: z.boolean().describe('Asking again may bring more lines.'),
  missing,
});
export type Log = z.output<typeof logAnswer>;

export const logSearchQuery = logQuery.extend({
  text: z.string().min(1).max(1000).describe('Plain text, matched in any case.'),
  limit: wholeNumber.max(1000).default(100),
});

export const logSearchAnswer = z.object({
  matches: z.array(z.object({ line: z.int(), text: z.string().describe('The line, or the part round the match.') })),
  nextLine: z.int().nullable().describe('Where to go on searching. Null once the end of the log was reached.'),
  missing,
});
export type LogSearch = z.output<typeof logSearchAnswer>;
