import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy -keyout -';

/** Serves `target` over TLS under `prefix`, which it strips. It tells the server nothing about itself. */
export async function tlsProxy(target: string, prefix: string) {
  const pem = execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const { url = '', method, headers } = incoming;
    if (!url.startsWith(`${prefix}/`)) return outgoing.writeHead(404).end();
    const upstream = request(target + url.slice(prefix.length), {
      method,
      headers: { ...headers, host: new URL(target).host },
    });
    upstream.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)));
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `https://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}`;
}
