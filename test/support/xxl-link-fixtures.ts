import Fastify from 'fastify';
import { onTestFinished, vi } from 'vitest';
import type { Delivery, Peer, Permit, Receipt, Registration, Result } from '../../src/links/link.ts';
import type { ExecutorIdentity } from '../../src/node/scheduler.ts';
import {
  type ExecutorRouteDependencies,
  normalizeXxlUrl,
  xxlExecutorRoutes,
} from '../../src/xxl/wire/executor-routes.ts';
import { XxlLink } from '../../src/xxl/wire/xxl-link.ts';

export const TOKEN = 'executor-secret';
export const APP = 'shop';
export const SHARED_IDENTITY: ExecutorIdentity = { tokenId: 1, appId: null, appName: null };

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

/** The executors' routes on a server of their own, in front of a scheduler that only records what it is told. */
export async function startRoutes(identities: Record<string, ExecutorIdentity> = { [TOKEN]: SHARED_IDENTITY }) {
  const link = new XxlLink();
  const server = Fastify({ rewriteUrl: (request) => normalizeXxlUrl(request.url ?? '/'), forceCloseConnections: true });
  const registered: ({ app: string } & Registration)[] = [];
  const deregistered: { app: string; address: string }[] = [];
  const results: (Result & { onlyApp: number | null })[] = [];
  const refusals: string[] = [];
  const scheduler: ExecutorRouteDependencies['scheduler'] = {
    register: async (app, registration) => void registered.push({ app, ...registration }),
    deregister: async (app, address) => void deregistered.push({ app, address }),
    report: async (reported, onlyApp) => void results.push(...reported.map((result) => ({ ...result, onlyApp }))),
  };
  const identify = (token: string) => identities[token] ?? null;
  xxlExecutorRoutes(server, { scheduler, identify, link, onRefused: (_request, what) => refusals.push(what) });
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  const resultOf = ({ id }: { id: number }) => vi.waitUntil(() => results.find((one) => one.attemptId === id), 30_000);
  const close = async () => void (await Promise.all([server.close(), link.close()]));
  return { url, link, scheduler, registered, deregistered, results, refusals, resultOf, close };
}
