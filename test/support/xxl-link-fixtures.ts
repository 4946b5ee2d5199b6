import { onTestFinished } from 'vitest';
import type { Delivery, Peer, Permit, Receipt } from '../../src/links/link.ts';
import { XxlLink } from '../../src/xxl/wire/xxl-link.ts';

export const TOKEN = 'executor-secret';
export const APP = 'shop';

/** A link to one address for the length of a test, with its calls as promises. */
export function linkTo(address: string, timeouts?: ConstructorParameters<typeof XxlLink>[0], as: Partial<Peer> = {}) {
  const link = new XxlLink(timeouts);
  onTestFinished(() => link.close());
  const peer: Peer = { app: APP, address, token: TOKEN, via: null, ...as };
  const deliver = (sent: Delivery, permit: Permit = () => true) =>
    new Promise<Receipt>((resolve) => link.deliver(peer, sent, permit, resolve));
  return {
    link,
    peer,
    deliver,
    stop: (attempt: Delivery) => link.stop(peer, attempt, () => true),
    inspect: (attempt: Delivery) => link.inspect(peer, attempt, { doubtful: false, witness: null }),
    inspectDoubtful: (attempt: Delivery, witness: Delivery | null) =>
      link.inspect(peer, attempt, { doubtful: true, witness }),
    survey: (witness: Delivery | null = null) => link.survey(peer, witness),
    readLog: (attempt: Delivery, fromLine = 1) => link.readLog(peer, attempt, fromLine),
  };
}

let lastId = 0;

/** A new attempt, of a job of its own unless one is given. */
export function attemptOf(handler: string, changes: Partial<Delivery> = {}): Delivery {
  const id = ++lastId;
  const now = Date.now();
  return {
    id,
    jobId: id,
    runId: id,
    sentAt: now,
    plannedAt: now,
    jobName: handler,
    action: { kind: 'handler', handler },
    param: '',
    number: 1,
    shard: 0,
    shards: 1,
    guarded: false,
    precheck: null,
    ...changes,
  };
}
