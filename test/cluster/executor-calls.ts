// Calls made as an executor that knows one server, tries once, and waits for the answer however long it takes.
import { type Belfry, EXECUTOR_TOKEN } from '../support/belfry.ts';
import type { StandIn } from '../support/xxl-stand-in.ts';

export const EXECUTOR_HEADERS = { 'content-type': 'application/json', 'XXL-JOB-ACCESS-TOKEN': EXECUTOR_TOKEN };
export const TAKEN = { status: 200, code: 200 };

export const successOf = (logId: number, handleMsg: string) => JSON.stringify([{ logId, handleCode: 200, handleMsg }]);

async function post(node: Belfry, endpoint: string, body: string, signal?: AbortSignal) {
  const response = await fetch(`${node.url}/api/${endpoint}`, {
    method: 'POST',
    headers: EXECUTOR_HEADERS,
    body,
    signal,
  });
  return { status: response.status, code: ((await response.json()) as { code: number }).code };
}

export const reportOnce = (node: Belfry, attemptId: number, message: string, signal?: AbortSignal) =>
  post(node, 'callback', successOf(attemptId, message), signal).catch((error) => error);

export const registerOnce = (node: Belfry, { app, address }: StandIn) =>
  post(node, 'registry', JSON.stringify({ registryGroup: 'EXECUTOR', registryKey: app, registryValue: address }));
