import type { RunRecord } from '../../engine/records.ts';
import { itemsOf } from '../../engine/workflows/outputs.ts';
import { findVersion } from '../../store/queries/job-versions.ts';
import type { Reader } from '../../store/queries/reader.ts';
import { attemptsOfShard, latestAttempts } from '../../store/queries/shards.ts';
import { readStepOutput } from '../../store/queries/steps.ts';
import { runFromRow } from '../../store/run-rows.ts';
import { notFound } from '../http/guard.ts';
import type { HttpServer } from '../http/http-server.ts';
import { ownerOfRun, RUN_PATH, requireRun } from '../rest/lookups.ts';
import { runParams } from '../rest/schemas/runs.ts';
import type { Services } from '../rest/services.ts';
import { actionOfRun, showAttempt } from '../rest/show-run.ts';
import { shardAnswer, shardParams, shardsAnswer } from './schemas.ts';
import { summariseShards } from './shard-summary.ts';

const tags = ['Runs'];

export function shardRoutes(server: HttpServer, { database: { read: db } }: Services): void {
  const config = { right: 'view', owner: ownerOfRun(db) } as const;

  server.get(
    `${RUN_PATH}/shards`,
    {
      config,
      schema: {
        summary: "Get the state of a run's shards, with its stragglers",
        tags,
        params: runParams,
        response: { 200: shardsAnswer },
      },
    },
    async ({ params }) => {
      const row = await requireRun(db, params.id);
      return summariseShards(runFromRow(row), await latestAttempts(db, row), Date.now());
    },
  );

  server.get(
    `${RUN_PATH}/shards/:shard`,
    {
      config,
      schema: {
        summary: "Get one shard's parameter and attempts",
        tags,
        params: shardParams,
        response: { 200: shardAnswer },
      },
    },
    async ({ params: { id, shard } }) => {
      const row = await requireRun(db, id);
      const run = runFromRow(row);
      if (shard >= (run.detail?.shards ?? 1)) throw notFound('shard');
      const [param, attempts] = await Promise.all([paramOfShard(db, run, shard), attemptsOfShard(db, row, shard)]);
      return { shard, param, attempts: attempts.map(showAttempt) };
    },
  );
}

async function paramOfShard(db: Reader, run: RunRecord, shard: number): Promise<string> {
  const action = actionOfRun(run, (await findVersion(db, run.jobId, run.version))?.spec);
  const each = action?.each;
  const items = each ? itemsOf(each, await readStepOutput(db, run.detail?.step?.runId ?? 0, each)) : action?.items;
  return items?.[shard] ?? run.detail?.param ?? action?.param ?? '';
}
