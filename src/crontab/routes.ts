import { z } from 'zod';
import { actorOf } from '../api/http/guard.ts';
import type { HttpServer } from '../api/http/http-server.ts';
import { parseInput } from '../api/http/problems.ts';
import type { Services } from '../api/rest/services.ts';
import { nameSpec } from '../engine/job-spec.ts';
import { Problem } from '../problem.ts';
import { scheduleSpec } from '../schedule/schedule-spec.ts';
import { jobIdsByName } from '../store/lookups.ts';
import { findAppId } from '../store/queries/apps.ts';
import { parseCrontab } from './parse.ts';

const MAX_LINES = 5000;

const body = z.strictObject({
  app: nameSpec.describe('The app of the agent that will run them. It is created if need be.'),
  text: z
    .string()
    .max(1_000_000)
    .refine((text) => text.split(/\r\n?|\n/, MAX_LINES + 1).length <= MAX_LINES, `has over ${MAX_LINES} lines`),
  zone: z.string().describe("The zone of the crontab's host."),
  system: z.boolean().default(false).describe('A user follows the schedule, as in /etc/crontab.'),
  enabled: z.boolean().default(false).describe('Leave this off for as long as cron runs them too.'),
  dryRun: z.boolean().default(false),
});

const answer = z.object({
  jobs: z.array(
    z.object({
      line: z.int(),
      name: z.string(),
      cron: z.string(),
      user: z.string().nullable().describe('Whom cron ran it as. The agent runs it as its own user.'),
      created: z.boolean().describe('False if it was there already, and is left as it is.'),
    }),
  ),
  faults: z.array(z.object({ line: z.int(), message: z.string() })),
});
export type CrontabReport = z.output<typeof answer>;

export function crontabRoutes(server: HttpServer, { scheduler, database }: Services): void {
  const schema = { summary: 'Turn a crontab into script jobs', tags: ['Migration'], body, response: { 200: answer } };
  server.post('/api/v1/migration/import-crontab', { config: { right: 'admin' }, schema }, async (request) => {
    const { app, text, dryRun, ...options } = request.body;
    const by = actorOf(request);
    parseInput(scheduleSpec, { cron: '@daily', zone: options.zone });
    const { jobs, faults } = parseCrontab(text, options);
    const writes = !dryRun && jobs.length > 0;
    const appId = writes ? await scheduler.ensureApp(app, by) : ((await findAppId(database.read, app)) ?? 0);
    const existing = await jobIdsByName(
      database,
      appId,
      jobs.map(({ name }) => name),
    );
    const report: CrontabReport = { jobs: [], faults };
    for (const { line, name, spec, user } of jobs) {
      const created = !existing.has(name);
      try {
        if (writes && created) await scheduler.command(appId, { kind: 'save-job', name, spec, expectVersion: 0 }, by);
        report.jobs.push({ line, name, cron: spec.schedule?.cron ?? '', user, created });
      } catch (error) {
        if (!(error instanceof Problem && error.kind === 'invalid')) throw error;
        faults.push({ line, message: error.message });
      }
    }
    return report;
  });
}
