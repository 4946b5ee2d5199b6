// Stand-ins on loopback for the services that alerts go to.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export const WEBHOOK_SECRET = 'a webhook secret for tests';

export interface Received {
  url: URL;
  headers: http.IncomingHttpHeaders;
  raw: Buffer;
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into bodies freely
  body: any;
  at: number;
}

type Answer = { status?: number; body?: unknown; headers?: Record<string, string> };

async function portOf(server: net.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function httpReceiver(answer: (request: Received) => Answer = () => ({})) {
  const requests: Received[] = [];
  const server = http.createServer(async (request, response) => {
    const raw = await buffer(request);
    const { headers } = request;
    const json = headers['content-type']?.includes('json') ? JSON.parse(raw.toString()) : null;
    const received = {
      url: new URL(request.url as string, 'http://receiver'),
      headers,
      raw,
      body: json,
      at: Date.now(),
    };
    requests.push(received);
    const { status = 200, body = '', headers: sent } = answer(received);
    response.writeHead(status, sent).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  const url = `http://127.0.0.1:${await portOf(server)}`;
  return {
    url,
    requests,
    channel: { kind: 'webhook', url, secret: WEBHOOK_SECRET },
    /** The webhook messages about an app. */
    of: (app: string | null) => requests.map(({ body }) => body).filter((message) => message.app === app),
    close() {
      server.close().closeAllConnections();
    },
  };
}

/** Accepts connections and never says anything. */
export async function silentServer() {
  const sockets: net.Socket[] = [];
  const server = net.createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
  return {
    port: await portOf(server),
    sockets,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A certificate for 127.0.0.1. A server trusts it through `NODE_EXTRA_CA_CERTS`. */
export function certificate() {
  const folder = mkdtempSync(join(process.env.BELFRY_TEST_SCRATCH ?? tmpdir(), 'smtp-'));
  const [keyFile, file] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=mail'.split(' ');
  execFileSync('openssl', [...request, '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', keyFile, '-out', file], {
    stdio: 'ignore',
  });
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}

export const MAIL_LOGIN = { user: 'belfry', password: 'a mail password for tests' };

export async function mailReceiver(options: object) {
  const mails: { to: string[]; secure: boolean; user: string; subject: string; text: string; html: unknown }[] = [];
  const server = new SMTPServer({
    ...options,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      const known = username === MAIL_LOGIN.user && password === MAIL_LOGIN.password;
      done(known ? null : new Error('Wrong user or password'), { user: username });
    },
    async onData(stream, { envelope, secure, user }, done) {
      const { subject, text, html } = await simpleParser(stream);
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), secure, user, subject, text, html });
      done();
    },
  }).on('error', () => {});
  const port = await portOf(server.server);
  const channel = { kind: 'email', host: '127.0.0.1', port, from: 'belfry@example.com', ...MAIL_LOGIN };
  return { mails, channel, close: () => server.close() };
}
