import { z } from 'zod';
import { listOf } from '../http/paging.ts';

const definition = z.object({
  name: z.string(),
  spec: z.record(z.string(), z.unknown()).describe('The job, without defaults and with its secrets hidden.'),
  fault: z.string().nullable().describe('Why its stored definition cannot be used.'),
});
export type Definition = z.output<typeof definition>;

export const definitionsAnswer = listOf(definition).extend({
  basis: z.string().describe('Send that of the first page to apply, which then knows the edits that you have seen.'),
});
export type Definitions = z.output<typeof definitionsAnswer>;
