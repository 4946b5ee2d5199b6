/** Offered only with --allow-changes. None edits or deletes a job. */
import { z } from 'zod';
import { jobParams } from '../api/rest/schemas/jobs.ts';
import { type Client, path } from '../cli/client.ts';
import { hideSecrets } from '../job-secrets.ts';
import { runId } from './reading-tools.ts';
import { tool } from './tool.ts';

const reason = z.string().min(1).max(900).describe('Why, for the audit trail.');
const onJob = z.strictObject({ ...jobParams.shape, reason });
const onRun = z.strictObject({ run: runId, reason });

async function change(client: Client, target: string, why: string, body?: object): Promise<unknown> {
  const headers = { 'belfry-reason': encodeURIComponent(`Through MCP: ${why}`) };
  return hideSecrets(await client.call('POST', target, { body, headers }));
}

export const CHANGING_TOOLS = {
  run_job: tool(
    'Start a run of a job now. It does real work, so ask the user first.',
    onJob.extend({ param: z.string().optional().describe("In place of the job's own parameter.") }),
    (client, { app, job, reason, param }) => change(client, path`/apps/${app}/jobs/${job}/runs`, reason, { param }),
  ),
  rerun: tool(
    'Run again a run that has ended, or each instant of a missed stretch.',
    onRun,
    (client, { run, reason }) => change(client, `/runs/${run}/rerun`, reason),
  ),
  cancel_run: tool('Cancel a run that is waiting or running.', onRun, (client, { run, reason }) =>
    change(client, `/runs/${run}/cancel`, reason),
  ),
  pause_job: tool("Hold a job's schedule. The paused stretch is skipped.", onJob, (client, { app, job, reason }) =>
    change(client, path`/apps/${app}/jobs/${job}/pause`, reason),
  ),
  resume_job: tool('Let a paused job go on, without catching up.', onJob, (client, { app, job, reason }) =>
    change(client, path`/apps/${app}/jobs/${job}/resume`, reason),
  ),
};
