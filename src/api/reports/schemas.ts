import { z } from 'zod';
import { resultsAnswer, type resultsQuery } from '../insights/schemas.ts';

export type ReportQuery = z.output<typeof resultsQuery>;

const { duration, ...counts } = resultsAnswer.shape.total.shape;
const milliseconds = z.int().nullable();

export const reportRow = z.object({
  from: z.iso.date(),
  to: z.iso.date(),
  ...counts,
  successRate: z.number().nullable().describe('Succeeded, of those that succeeded, failed, were undelivered or lost.'),
  meanMs: milliseconds,
  p50Ms: milliseconds.describe('An estimate.'),
  p95Ms: milliseconds.describe('An estimate.'),
  longestMs: milliseconds,
});
export type ReportRow = z.output<typeof reportRow>;

export const reportAnswer = z.object({ total: reportRow, periods: z.array(reportRow) });
export type Report = z.output<typeof reportAnswer>;
