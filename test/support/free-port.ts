import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

/** For programs that cannot be given port 0. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
