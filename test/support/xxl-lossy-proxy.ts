import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** `request` and `reply` are lost with a hang-up. `silently` loses the request and answers that all is well. */
export type Loss = 'request' | 'reply' | 'silently';

/** Passes XXL-JOB calls on to `target`, a loopback URL, except for those that it is told to lose. */
export async function startLossyProxy(target: () => string) {
  const losses = new Map<string, Loss>();
  const server = createServer(async (request, response) => {
    try {
      const path = request.url ?? '/';
      const body = await text(request);
      const loss = losses.get(path);
      losses.delete(path);
      if (loss === 'silently') return void response.end('{"code":200}');
      if (loss === 'request') return void response.destroy();
      const headers = { 'XXL-JOB-ACCESS-TOKEN': `${request.headers['xxl-job-access-token']}` };
      const reply = await (await fetch(new URL(path, target()), { method: 'POST', headers, body })).text();
      if (loss === 'reply') response.destroy();
      else response.end(reply);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    loseNext: (path: string, loss: Loss) => void losses.set(path, loss),
    /** The paths whose next call is still to be lost. */
    pending: () => [...losses.keys()],
    close: () => server.close().closeAllConnections(),
  };
}
