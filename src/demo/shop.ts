import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { FinalError, type HandlerDefinition } from '../../executor/src/index.ts';
import { oneIn, work } from './pretend.ts';

const expireOrders: HandlerDefinition<{ olderThanMinutes: number }> = {
  param: z.object({ olderThanMinutes: z.int().min(1) }),
  schedule: { cron: '0/2 * * * * ?' },
  job: { description: 'Closes unpaid orders. Its parameter is checked by a schema.', param: '{"olderThanMinutes":30}' },
  async run(run) {
    await work(run, 20, 200);
    const closed = randomInt(8);
    run.log.info(`Closed ${closed} orders left unpaid for ${run.param.olderThanMinutes} minutes`);
    return { closed };
  },
};

const chargeSubscriptions: HandlerDefinition = {
  schedule: { cron: '1/10 * * * * ?' },
  job: {
    description: 'Calls an unreliable gateway, and retries with back-off.',
    retry: { times: 3, delay: '1s', backoff: 2 },
  },
  async run(run) {
    run.log.info(`Attempt ${run.attempt}, with the idempotency key ${run.idempotencyKey}`);
    await work(run, 100, 600);
    if (run.attempt < 3 && oneIn(2)) throw new Error('The payment gateway answered 503');
    if (oneIn(10)) throw new FinalError('The merchant account is suspended, so a retry would not help');
    return { charged: randomInt(20, 90) };
  },
};

const syncInventory: HandlerDefinition = {
  schedule: { cron: '2/15 * * * * ?' },
  job: { description: 'Splits its work into four shards over the executors.', shards: 4 },
  async run(run) {
    const items = randomInt(200, 400);
    run.log.info(`同步库存：分片 ${run.shard + 1}/${run.shards}，共 ${items} 件商品`);
    await work(run, 300, 2500);
    return { items };
  },
};

const refreshPrices: HandlerDefinition = {
  schedule: { cron: '3/20 * * * * ?' },
  job: { description: 'Runs on every executor, since each has a cache of its own.', route: 'broadcast' },
  async run(run) {
    await work(run, 50, 300);
    return `Loaded ${randomInt(4000, 5000)} prices`;
  },
};

const pollCarrier: HandlerDefinition = {
  schedule: { cron: '4/12 * * * * ?' },
  job: {
    description: 'Runs only in the east region, and sometimes times out.',
    labels: { region: 'east' },
    timeout: '3s',
  },
  async run(run) {
    run.log.info('Asking the carrier about parcels in transit');
    if (oneIn(4)) {
      run.log.warn('The carrier is slow to answer');
      await work(run, 10_000, 20_000);
    }
    await work(run, 200, 900);
    return { delivered: randomInt(30) };
  },
};

const settleDay: HandlerDefinition = {
  schedule: { cron: '0 0 2 * * ?', zone: 'Asia/Shanghai' },
  job: { description: 'Nightly settlement. Run it by hand, watch its log, and try cancelling it.' },
  async run(run) {
    const merchants = 40;
    run.log.info(`Settling as of ${run.plannedAt.toISOString()}`);
    for (let done = 1; done <= merchants; done++) {
      await work(run, 200, 600);
      run.log.info(`Merchant ${1000 + done}: paid out ¥${(randomInt(100_000) / 100).toFixed(2)}`);
      if (done % 4 === 0) run.progress(done, merchants);
    }
    return { merchants };
  },
};

export const SHOP_HANDLERS = {
  expireOrders,
  chargeSubscriptions,
  syncInventory,
  refreshPrices,
  pollCarrier,
  settleDay,
};
