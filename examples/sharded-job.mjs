// Splits work into shards, reports progress, stops when asked, and is safe to retry. Start it as first-job.mjs.
import { setTimeout as sleep } from 'node:timers/promises';
import { Executor, FinalError } from 'belfry-executor';

const ACCOUNTS = Array.from({ length: 24 }, (_, index) => 1000 + index);

const executor = new Executor({ app: 'examples', capacity: 8 });
executor.handle('payInterest', {
  schedule: { cron: '0/3 * * * * ?' },
  job: { param: '0.02', shards: 3, timeout: '1m', retry: { times: 2, delay: '5s' } },
  async run({ param, shard, shards, idempotencyKey, signal, log, progress }) {
    const rate = Number(param);
    if (!(rate > 0)) throw new FinalError(`"${param}" is not a rate`);

    const mine = ACCOUNTS.filter((account) => account % shards === shard);
    for (const [index, account] of mine.entries()) {
      // A real call would pass the key on, so that a retry pays no account twice.
      await sleep(50, undefined, { signal });
      log.info(`Paid ${account} at ${rate}, under the key ${idempotencyKey}-${account}`);
      progress(index + 1, mine.length);
    }
    return { paid: mine.length };
  },
});
await executor.start();
