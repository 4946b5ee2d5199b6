import { z } from 'zod';
import { instant } from '../../api/rest/schemas/common.ts';
import { nameSpec } from '../../engine/job-spec.ts';
import { Problem } from '../../problem.ts';
import { durationSpec } from '../../schedule/duration.ts';
import { canonicalZone } from '../../schedule/zone.ts';
import { DIALECTS } from './dump/lexer.ts';
import { CHECKS, STAGES, WAITS } from './imported-apps.ts';
import { reportSchema } from './report.ts';

/** Valid if `read` takes it. */
function readBy(read: (text: string) => unknown, missing?: string): z.ZodString {
  return z.string(missing).superRefine((text, context) => {
    try {
      read(text);
    } catch (error) {
      if (!(error instanceof Problem || error instanceof RangeError)) throw error;
      context.addIssue(error.message);
    }
  });
}

const zones = {
  zone: readBy(
    canonicalZone,
    "is needed: XXL-JOB does not store its server's zone. Its Docker image uses Asia/Shanghai",
  ).describe("The zone of the old server's JVM, in which it reads cron."),
  databaseZone: readBy(canonicalZone).optional().describe('The serverTimezone of its JDBC URL, if that differs.'),
};

export const importBody = z.strictObject({
  url: z
    .string()
    .max(4000)
    .describe("The mysql:// or postgres:// URL of XXL-JOB's database, or `self` for Belfry's own."),
  ...zones,
  dryRun: z.boolean().default(false),
  history: z.boolean().default(false).describe('Also import the log as runs.'),
});
export type ImportRequest = z.output<typeof importBody>;

export const dumpQuery = z.strictObject({
  ...zones,
  dryRun: z.stringbool().default(false),
  history: z.stringbool().default(false).describe('Also import the log as runs.'),
  encoding: readBy((label) => new TextDecoder(label))
    .optional()
    .describe('UTF-8.'),
  dialect: z.enum(DIALECTS).optional().describe('Whether a backslash is an escape, as in MySQL. Told from the file.'),
});

const apps = z.union([z.literal('all'), z.array(nameSpec).min(1).max(10_000)], 'must be "all" or a list of names');

export const moveBody = z.strictObject({
  apps,
  ignore: z.array(z.enum(CHECKS)).default([]).describe('Checks to leave out.'),
});
export type MoveRequest = z.output<typeof moveBody>;

export const cutOverBody = moveBody.extend({
  from: z.enum(['saved', 'now']).optional().describe("Where jobs resume. At XXL-JOB's next fire."),
  oldServerStopped: z.boolean().default(false).describe('Needed where Belfry cannot stop the jobs itself.'),
});
export type CutOverRequest = z.output<typeof cutOverBody>;

export const statusSchema = z.object({
  offer: z
    .object({ jobs: z.int() })
    .nullable()
    .describe("Set while Belfry's own database has XXL-JOB's jobs to import."),
  apps: z.array(
    z.object({
      name: z.string(),
      stage: z.enum(STAGES),
      since: instant,
      source: z.string().nullable().describe('Without its password. Null for a dump.'),
      zone: z.string(),
      canStop: z.boolean().describe('Whether Belfry can stop and start its jobs in XXL-JOB.'),
      waiting: z.object({ code: z.enum(WAITS), message: z.string() }).nullable(),
    }),
  ),
});
export type MigrationStatus = z.output<typeof statusSchema>;

export const lastReportSchema = z.object({ report: reportSchema.nullable() });

export const shadowQuery = z.object({ name: nameSpec.describe('The app.'), period: durationSpec.default('1h') });

const side = z.object({ count: z.int(), first: z.array(instant) });

export const comparisonSchema = z.object({
  app: z.string(),
  from: instant,
  to: instant,
  matched: z.int(),
  onlyHere: z.int().describe('Instants that Belfry would have fired and XXL-JOB did not.'),
  onlyThere: z.int(),
  jobs: z.array(z.object({ job: z.string(), onlyHere: side, onlyThere: side })).describe('Those that differ.'),
});
export type Comparison = z.output<typeof comparisonSchema>;

export const exportQuery = z.object({
  name: nameSpec.optional().describe('One app. All.'),
  zone: readBy(canonicalZone).optional().describe("XXL-JOB's zone. The server's."),
});
