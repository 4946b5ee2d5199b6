/**
 * Keeps one server of each kind for all test files. A file asks for one over HTTP and only then is it started,
 * so tests that need none wait for none.
 */
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ServerKind } from './database-programs.ts';
import { DatabaseServer } from './database-servers.ts';

export default async function setup() {
  const servers = new Map<string, Promise<DatabaseServer>>();
  const desk = createServer((request, response) => {
    const kind = request.url?.slice(1) as ServerKind;
    const server = servers.get(kind) ?? DatabaseServer.launch(kind);
    servers.set(kind, server);
    server.then(
      ({ address }) => response.end(JSON.stringify(address)),
      (error) => response.writeHead(500).end(String(error)),
    );
  }).listen(0, '127.0.0.1');
  await once(desk, 'listening');
  const scratch = await mkdtemp(join(tmpdir(), 'belfry-tests-'));
  process.env.BELFRY_TEST_SERVERS = `http://127.0.0.1:${(desk.address() as AddressInfo).port}`;
  process.env.BELFRY_TEST_SCRATCH = scratch;

  return async () => {
    desk.close();
    await Promise.allSettled([...servers.values()].map(async (server) => (await server).dispose()));
    await rm(scratch, { recursive: true, force: true });
  };
}
