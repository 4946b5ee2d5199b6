import type { Agent } from 'node:http';
import { WebSocket } from 'ws';
import { type Logger, messageOf } from '../handler.ts';
import { type Hello, MAX_FRAME_BYTES, PATH, type ServerMessage, SUBPROTOCOL } from './protocol.ts';

const HANDSHAKE_MS = 4000;
const CLOSE_MS = 1000;
/** The connection is given up after this many of the server's ping periods in which nothing arrived. */
const SILENT_PERIODS = 3;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 3000;

export interface DialSettings {
  readonly urls: readonly string[];
  readonly token: string;
  readonly agent: Agent | undefined;
  readonly logger: Logger;
}

export interface DialListener {
  hello(): Hello;
  connected(): void;
  received(message: ServerMessage): void;
  disconnected(): void;
}

/** How one connection, or one try at it, ended. */
interface Parting {
  readonly welcomed: boolean;
  /** The server itself said no, so waiting will not help. */
  readonly refused: boolean;
  readonly reason: string;
}

/** Keeps one WebSocket open to any of the servers. Nothing is read from a socket once the next is dialled. */
export class Dialler {
  readonly #settings: DialSettings;
  readonly #listener: DialListener;
  #socket: WebSocket | null = null;
  #closed = false;
  #wake = (): void => {};
  #loop: Promise<void> = Promise.resolve();

  constructor(settings: DialSettings, listener: DialListener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  /** Resolves once connected, or once every server has been tried. Rejects, and gives up, if one refuses before that. */
  open(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#loop = this.#keepConnected(resolve, reject);
    });
  }

  /** Dropped while there is no connection. */
  send(frame: string): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#wake();
    this.#socket?.close(1000);
    const impatience = setTimeout(() => this.#socket?.terminate(), CLOSE_MS);
    await this.#loop;
    clearTimeout(impatience);
  }

  async #keepConnected(resolve: () => void, reject: (error: Error) => void): Promise<void> {
    const { urls, logger } = this.#settings;
    const lastTrouble = new Map<string, string>();
    let starting = true;
    const started = (): void => {
      starting = false;
      resolve();
    };
    // Starting anywhere in the list spreads a fleet over the nodes.
    for (let turn = Math.floor(Math.random() * urls.length), failures = 0; !this.#closed; turn++) {
      const url = urls[turn % urls.length] as string;
      const dialledAt = performance.now();
      const { welcomed, refused, reason } = await this.#dial(url, started);
      if (this.#closed) break;
      if (refused && starting) return reject(new Error(`${url} refused the executor: ${reason}`));
      if (welcomed) lastTrouble.clear();
      if (lastTrouble.get(url) !== reason) {
        logger.warn(
          `${welcomed ? 'Lost the connection to' : 'Cannot connect to'} ${url}, and will keep trying: ${reason}`,
        );
      }
      lastTrouble.set(url, reason);

      failures = welcomed && performance.now() - dialledAt > LAST_RETRY_MS ? 0 : failures + 1;
      if (failures < urls.length) continue;
      started();
      await this.#pause(Math.min(FIRST_RETRY_MS * 2 ** (failures / urls.length - 1), LAST_RETRY_MS));
    }
    started();
  }

  #pause(longestMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, longestMs * (0.5 + Math.random() / 2));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #dial(url: string, onWelcome: () => void): Promise<Parting> {
    const { token, agent, logger } = this.#settings;
    const socket = new WebSocket(url + PATH, SUBPROTOCOL, {
      agent,
      headers: { authorization: `Bearer ${token}` },
      maxPayload: MAX_FRAME_BYTES,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    let welcomed = false;
    let refused = false;
    let reason = '';
    let silentPeriods = 0;
    const hangUp = (why: string): void => {
      reason ||= why;
      socket.terminate();
    };
    let watchdog = setTimeout(() => hangUp('It did not answer in time.'), HANDSHAKE_MS);

    const receive = (message: ServerMessage): void => {
      if (message.type === 'refusal') {
        refused = true;
        hangUp(message.message);
      } else if (message.type === 'welcome') {
        welcomed = true;
        clearTimeout(watchdog);
        // Counting periods, not time, means that a stall of this process is not blamed on the server.
        watchdog = setInterval(() => ++silentPeriods > SILENT_PERIODS && hangUp('It fell silent.'), message.pingMs);
        logger.info(`Connected to ${url}.`);
        this.#listener.connected();
        onWelcome();
      } else this.#listener.received(message);
    };

    // Any bytes count as life, since one large frame can take a while on a slow line.
    socket.on('upgrade', (response) =>
      socket.once('open', () => response.socket.on('data', () => (silentPeriods = 0))),
    );
    socket.on('open', () => socket.send(JSON.stringify(this.#listener.hello())));
    socket.on('unexpected-response', (_request, { statusCode }) => {
      refused = statusCode === 401;
      const advice = "Check the URL, and that any proxy passes WebSocket's Upgrade header.";
      hangUp(refused ? 'The token is not valid.' : `It answered with HTTP ${statusCode}. ${advice}`);
    });
    socket.on('message', (data) => {
      if (this.#closed || socket.readyState !== WebSocket.OPEN) return;
      try {
        receive(JSON.parse(data.toString()));
      } catch (error) {
        hangUp(`It sent a message that is not understood: ${messageOf(error)}`);
      }
    });
    socket.on('error', (error) => hangUp(messageOf(error)));
    return new Promise((resolve) => {
      socket.on('close', (code, said) => {
        clearTimeout(watchdog);
        if (welcomed) this.#listener.disconnected();
        resolve({ welcomed, refused, reason: reason || said.toString() || `It closed with code ${code}.` });
      });
    });
  }
}
