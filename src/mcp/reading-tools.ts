import { z } from 'zod';
import { instant } from '../api/rest/schemas/common.ts';
import { jobParams } from '../api/rest/schemas/jobs.ts';
import type { Log } from '../api/rest/schemas/logs.ts';
import type { Run } from '../api/rest/schemas/runs.ts';
import { previewBody } from '../api/rest/schemas/server.ts';
import { type Client, path } from '../cli/client.ts';
import { nameSpec } from '../engine/job-spec.ts';
import { RUN_STATES } from '../engine/records.ts';
import { hideSecrets } from '../job-secrets.ts';
import { Problem } from '../problem.ts';
import { explainInstant } from './explain.ts';
import { tool } from './tool.ts';

const ATTEMPTS_SHOWN = 20;
const LOG_CHARACTERS = 16_000;
/** So much of a log is read to find its end. */
const MOST_LOG_PAGES = 50;

export const runId = z.int().min(1).describe("The run's number.");
const inApp = z.strictObject({ app: nameSpec.optional().describe('Only this app.') });
const paged = inApp.extend({
  limit: z.int().min(1).max(100).default(20),
  cursor: z.string().optional().describe('The `next` of the answer before. Without a `next`, there is no more.'),
});
const logInput = z.strictObject({
  run: runId,
  attempt: z.int().min(1).optional().describe('The latest that failed, or else the latest.'),
  fromLine: z.int().min(1).optional().describe('Read on from here, in place of the end of the log.'),
  search: z.string().min(1).optional().describe('Only the lines that hold this text.'),
});

export const READING_TOOLS = {
  find_problems: tool(
    'Find the jobs that failed or were missed in the last day, the runs that are stuck or late, and open incidents.',
    inApp,
    async (client, { app }) => ({
      ...(await client.get<object>('/insights/concerns', { app })),
      incidents: await client.list('/incidents', { app, state: 'open' }, 20),
    }),
  ),
  list_jobs: tool(
    'List or search jobs, each with its schedule, next fire and latest runs.',
    paged.extend({ text: z.string().optional().describe('Part of the name, description or handler.') }),
    async (client, query) => hideSecrets(await client.get('/jobs', { ...query, recent: 3 })),
  ),
  get_job: tool("Read a job's whole definition.", z.strictObject(jobParams.shape), async (client, { app, job }) =>
    hideSecrets(await client.get(path`/apps/${app}/jobs/${job}`)),
  ),
  list_runs: tool(
    'List runs, newest first. One with a count above 1 stands for a missed or skipped stretch.',
    paged.extend({
      job: nameSpec.optional(),
      state: z.array(z.enum(RUN_STATES)).min(1).optional(),
      from: instant.optional(),
      before: instant.optional(),
    }),
    (client, query) => client.get('/runs', { ...query, state: query.state?.join(',') }),
  ),
  get_run: tool(
    `Read a run, with its steps or up to ${ATTEMPTS_SHOWN} attempts, those that did not succeed first.`,
    z.strictObject({ run: runId }),
    async (client, { run: id }) => {
      const run = await client.get<Run>(`/runs/${id}`);
      const attempts = run.attempts.toSorted(
        (a, b) => Number(a.state === 'succeeded') - Number(b.state === 'succeeded'),
      );
      const steps = run.workflow ? await client.get(`/runs/${id}/steps`) : undefined;
      return hideSecrets({ ...run, attempts: attempts.slice(0, ATTEMPTS_SHOWN), steps });
    },
  ),
  read_log: tool("Read the end of a run's log, read it from a line, or search it.", logInput, readLog),
  explain_miss: tool(
    'Explain what became of a job at a time when it was expected to run: why it was missed, skipped or never planned.',
    z.strictObject({ ...jobParams.shape, at: instant.describe('When it was expected, with an offset.') }),
    (client, { app, job, at }) => explainInstant(client, app, job, Date.parse(at)),
  ),
  list_executors: tool(
    'List executors: whether each is reachable, why not, and what it offers.',
    paged,
    (client, { app, ...query }) => client.get(app === undefined ? '/executors' : path`/apps/${app}/executors`, query),
  ),
  preview_schedule: tool('Say what a schedule means, and when it fires.', previewBody, (client, body) =>
    client.post('/schedules/preview', body),
  ),
};

async function readLog(client: Client, { run, attempt, fromLine, search }: z.output<typeof logInput>): Promise<object> {
  const id = attempt ?? (await tellingAttempt(client, run));
  const target = `/runs/${run}/attempts/${id}/log`;
  if (search)
    return { attempt: id, ...(await client.get<object>(`${target}/search`, { text: search, fromLine, limit: 30 })) };
  let log = await client.get<Log>(target, { fromLine });
  if (fromLine !== undefined) {
    if (log.text.length <= LOG_CHARACTERS) return { attempt: id, ...log };
    const text = log.text.slice(0, log.text.lastIndexOf('\n', LOG_CHARACTERS) + 1 || LOG_CHARACTERS);
    return { attempt: id, text, nextLine: fromLine + Math.max(1, text.split('\n').length - 1), more: true };
  }
  let { text } = log;
  for (let pages = 1; log.more && log.text !== '' && pages < MOST_LOG_PAGES; pages++) {
    log = await client.get<Log>(target, { fromLine: log.nextLine });
    text = text.slice(-LOG_CHARACTERS - 1) + log.text;
  }
  return { attempt: id, ...log, text: text.slice(-LOG_CHARACTERS), startIsLeftOut: text.length > LOG_CHARACTERS };
}

async function tellingAttempt(client: Client, id: number): Promise<number> {
  const { attempts, workflow, explanation } = await client.get<Run>(`/runs/${id}`);
  const attempt = attempts.findLast(({ state }) => ['failed', 'timed-out', 'lost'].includes(state)) ?? attempts.at(-1);
  if (attempt) return attempt.id;
  const why = workflow ? "It is a workflow's: get_run gives the run of each step." : (explanation ?? '');
  throw new Problem('not-found', 'no-attempt', `The run has no attempt, and so no log. ${why}`);
}
