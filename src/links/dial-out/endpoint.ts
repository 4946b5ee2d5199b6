import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { WebSocketServer } from 'ws';
import { MAX_FRAME_BYTES, PATH, SUBPROTOCOL } from '../../../executor/src/dial-out/protocol.ts';
import type { ExecutorIdentity, IdentifyExecutor } from '../../node/scheduler.ts';
import type { DialOutLink } from './dial-out-link.ts';

export interface EndpointParts {
  readonly link: DialOutLink;
  readonly identify: IdentifyExecutor;
  /** Hears of each refusal for a token: one that is not valid, or is another app's. */
  readonly onRefused?: (request: IncomingMessage, identity: ExecutorIdentity | null) => void;
}

/** Lets executors open their WebSocket at any path that ends in /dial-out. */
export function attachDialOut(server: Server, { link, identify, onRefused }: EndpointParts): void {
  const sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_FRAME_BYTES,
    handleProtocols: () => SUBPROTOCOL,
  });

  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const { headers, url = '' } = request;
    const isOurs = headers.upgrade?.toLowerCase() === 'websocket' && url.split('?', 1)[0]?.endsWith(PATH);
    if (!isOurs) return serveWithoutUpgrade(server, request, stream, head);

    const token = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    const identity = token === '' ? null : identify(token);
    const refused = (): void => onRefused?.(request, identity);
    if (!identity) {
      const why = token === '' ? 'The executor token is missing.' : 'The executor token is not valid.';
      refused();
      return turnAway(stream, 401, why);
    }
    if (!headers['sec-websocket-protocol']?.split(',').some((offered) => offered.trim() === SUBPROTOCOL)) {
      return turnAway(stream, 400, `This server speaks the WebSocket subprotocol ${SUBPROTOCOL}.`);
    }
    const isStillValid = (): boolean => identify(token)?.tokenId === identity.tokenId;
    sockets.handleUpgrade(request, stream, head, (socket) =>
      link.accept({ socket, stream, identity, isStillValid, refused }),
    );
  });
}

function turnAway(stream: Duplex, status: number, why: string): void {
  stream.on('error', () => {});
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-type: text/plain`;
  stream.end(`${head}\r\ncontent-length: ${Buffer.byteLength(why)}\r\n\r\n${why}`, () => stream.destroy());
}

/**
 * Once anything listens for upgrades, Node diverts every request that offers one, and Java's HTTP client offers
 * HTTP/2 on all of its requests. So these go back to the server as a new connection, without the offer.
 */
function serveWithoutUpgrade(server: Server, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  const { method, url, httpVersion, rawHeaders } = request;
  let text = `${method} ${url} HTTP/${httpVersion}\r\n`;
  for (let at = 0; at < rawHeaders.length; at += 2) {
    if (rawHeaders[at]?.toLowerCase() !== 'upgrade') text += `${rawHeaders[at]}: ${rawHeaders[at + 1]}\r\n`;
  }
  stream.unshift(Buffer.concat([Buffer.from(`${text}\r\n`, 'latin1'), head]));
  server.emit(stream instanceof TLSSocket ? 'secureConnection' : 'connection', stream);
}
