import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { testHandler } from '../test-handler.ts';
import { AllowedHosts } from './allowed-hosts.ts';
import { callHttp } from './http-job.ts';
import { Secrets } from './secrets.ts';

const SECRET = 's3c"r&t ü';
const secrets = new Secrets({ BELFRY_SECRET_KEY: SECRET, BELFRY_SECRET_PLAIN: 'hunter2hunter2' });

async function site(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    answer(response, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

function call(action, allowed, run) {
  const settings = { hosts: new AllowedHosts(allowed.map(({ host }) => host)), secrets };
  return testHandler((context) => callHttp({ method: 'GET', ...action }, context, settings), run);
}

test('sends the request, and judges the status', async () => {
  const shop = await site((response) => response.writeHead(202).end('排队中'));
  const action = { method: 'DELETE', url: `${shop.url}/tick`, headers: { 'X-Mode': 'full' }, body: '账单' };
  expect(await call(action, [shop])).toMatchObject({ succeeded: true, message: '排队中' });
  expect(shop.requests[0]).toMatchObject({
    method: 'DELETE',
    body: '账单',
    headers: { 'x-mode': 'full', 'idempotency-key': /./ },
  });
  expect(await call({ ...action, expect: [200] }, [shop])).toMatchObject({
    succeeded: false,
    message: 'The reply was HTTP 202, not 200.',
  });
});

test('calls no host that is not allowed, even by a redirect', async () => {
  const other = await site((response) => response.end());
  const shop = await site((response) => response.writeHead(302, { location: other.url }).end());
  for (const url of [other.url, shop.url]) {
    expect(await call({ url }, [shop])).toMatchObject({ final: true, message: expect.stringContaining(other.host) });
  }
  expect(other.requests).toEqual([]);
});

test("takes neither the job's headers nor its body to another origin", async () => {
  const other = await site((response) => response.end('there'));
  const shop = await site((response, { url }) =>
    response.writeHead(Number(url.slice(1)), { location: other.url }).end(),
  );
  const action = { method: 'POST', headers: { 'x-key': '{{secret:PLAIN}}' }, body: 'b' };
  expect(await call({ ...action, url: `${shop.url}/303` }, [shop, other])).toMatchObject({ message: 'there' });
  expect(await call({ ...action, url: `${shop.url}/307` }, [shop, other])).toMatchObject({ succeeded: false });
  expect(other.requests).toMatchObject([{ method: 'GET', body: '' }]);
  expect(other.requests[0].headers).not.toHaveProperty('x-key');
});

test('gives up on a loop of redirects', async () => {
  const shop = await site((response) => response.writeHead(302, { location: '/' }).end());
  expect((await call({ url: shop.url }, [shop])).message).toMatch(/more than 5 redirects/);
});

test('quotes secrets for where they stand, and masks them in all that comes back', async () => {
  const shop = await site((response, { url, body }) => response.end(`${url} ${body} ${SECRET}`));
  const outcome = await call(
    {
      method: 'POST',
      url: `${shop.url}/?key={{secret:KEY}}`,
      headers: { 'Content-Type': 'application/json' },
      body: '{"key":"{{secret:key}}"}',
    },
    [shop],
  );
  const [{ url, body }] = shop.requests;
  expect([new URL(url, shop.url).searchParams.get('key'), JSON.parse(body).key]).toEqual([SECRET, SECRET]);
  expect(outcome.message).toBe('/?key=*** {"key":"***"} ***');
  expect(outcome.log).not.toContain('s3c');
});

test('shows no part of a secret that the end of the output cuts through', async () => {
  const shop = await site((response) => response.end(`${'.'.repeat(16 * 1024 - 7)}hunter2hunter2`));
  expect((await call({ url: `${shop.url}/{{secret:PLAIN}}` }, [shop])).message).toMatch(/^\.+$/);
});

test.each(['MISSING', '../key'])('fails for good on the secret %s, and sends nothing', async (name) => {
  const shop = await site((response) => response.end());
  expect(await call({ url: shop.url, headers: { key: `{{secret:${name}}}` } }, [shop])).toMatchObject({ final: true });
  expect(shop.requests).toEqual([]);
});

test('a cancel ends a request that is never answered', async () => {
  const cancel = new AbortController();
  const shop = await site(() => cancel.abort());
  expect((await call({ url: shop.url }, [shop], { signal: cancel.signal })).message).toMatch(/^Stopped/);
});

test.each([
  ['Shop.Example.com', 'https://shop.example.com/x', true],
  ['shop.example.com', 'http://shop.example.com:8080/', false],
  ['shop.example.com:443', 'https://shop.example.com/', true],
  ['shop.example.com:*', 'http://shop.example.com:8080/', true],
  ['shop.example.com', 'http://shop.example.com@other.example/', false],
  ['shop.example.com:*', 'ftp://shop.example.com/', false],
  ['*.example.com', 'http://a.b.example.com/', true],
  ['*.example.com', 'http://badexample.com/', false],
  ['[::1]:81', 'http://[0:0::1]:81/', true],
])('the rule %s and %s: %s', (rule, url, allowed) => {
  expect(new AllowedHosts([rule]).allows(new URL(url))).toBe(allowed);
});
