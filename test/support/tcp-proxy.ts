import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export const COMMIT = /\bcommit[;\0]/;

/** Stands between Belfry and a database server on loopback, and makes the network fail. */
export async function startTcpProxy(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const targetPort = Number(url.port);
  const sockets = new Set<Socket>();
  let blackHole = false;
  let swallowAnswerTo: RegExp | undefined;
  let barred: RegExp | undefined;
  let trap: { statement: RegExp; spring(): void } | undefined;

  const server = createServer((client) => {
    const upstream = connect(targetPort, '127.0.0.1');
    let doomed = false;
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from.setNoDelay(true));
      from.on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        if (!blackHole) to.end();
      });
    }
    client.on('data', (data) => {
      if (blackHole) return;
      if (barred?.test(data.toString('latin1'))) return void client.destroy();
      if (trap?.statement.test(data.toString('latin1'))) trap.spring();
      if (swallowAnswerTo?.test(data.toString('latin1'))) {
        swallowAnswerTo = undefined;
        doomed = true;
      }
      upstream.write(data);
    });
    upstream.on('data', (data) => {
      if (doomed) client.destroy();
      else if (!blackHole) client.write(data);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  url.port = String((server.address() as AddressInfo).port);

  // The proxy must be able to read what passes.
  url.searchParams.set('sslmode', 'disable');

  function dropConnections() {
    for (const socket of sockets) socket.destroy();
  }

  return {
    /** The same database, by way of the proxy. */
    url: url.href,
    dropConnections,
    /** From now on nothing passes either way, not even the news that a connection has closed. */
    blackHole() {
      blackHole = true;
    },
    /** Ends a black hole. The connections that lost bytes to it are dropped. */
    heal() {
      blackHole = false;
      dropConnections();
    },
    /** Passes on the next COMMIT, or the next statement that matches, and cuts its connection when the answer comes. */
    swallowNextAnswer(statement = COMMIT) {
      swallowAnswerTo = statement;
    },
    /** Acts just before the next statement that matches is passed on, and resolves once it has. */
    beforeNext(statement: RegExp, action: () => unknown) {
      return new Promise<unknown>((resolve) => {
        const spring = () => {
          trap = undefined;
          resolve(action());
        };
        trap = { statement, spring };
      });
    },
    /** Cuts the connection of every statement that matches, until the function that it returns is called. */
    bar(statement: RegExp) {
      barred = statement;
      return () => {
        barred = undefined;
      };
    },
    async close() {
      dropConnections();
      await once(server.close(), 'close');
    },
  };
}
