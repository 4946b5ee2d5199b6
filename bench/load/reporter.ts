import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** How many requests at once, and how many results in each: as Java's executor reports, or as Go's and Python's do. */
export const CALLBACKS = { batch: { lanes: 1, size: 5000 }, single: { lanes: 64, size: 1 } };
export type Callbacks = keyof typeof CALLBACKS;

const agent = new http.Agent({ keepAlive: true, maxFreeSockets: 4096 });
/** Java's. */
const TIMEOUT_MS = 3000;

/** An executor's calls to the servers. It resends results until one of them accepts. */
export class Reporter {
  urls: readonly string[];
  /** Results that no server has acknowledged yet. */
  waiting = 0;
  readonly #headers: Record<string, string>;
  readonly #callbacks: Callbacks;
  readonly #results: object[] = [];
  #lanes = 0;
  #stopped = false;

  constructor({ urls, token, callbacks }: { urls: readonly string[]; token: string; callbacks: Callbacks }) {
    this.urls = urls;
    this.#headers = { 'content-type': 'application/json;charset=UTF-8', 'XXL-JOB-ACCESS-TOKEN': token };
    this.#callbacks = callbacks;
  }

  report(result: object): void {
    this.waiting++;
    this.#results.push(result);
    if (this.#lanes < CALLBACKS[this.#callbacks].lanes) void this.#drain();
  }

  /** Posts to each server in turn until one accepts. */
  async post(endpoint: string, payload: unknown): Promise<boolean> {
    const body = JSON.stringify(payload);
    for (const url of this.urls) if (await this.#postTo(`${url}/api/${endpoint}`, body)) return true;
    return false;
  }

  stop(): void {
    this.#stopped = true;
  }

  async #drain(): Promise<void> {
    this.#lanes++;
    while (this.#results.length > 0 && !this.#stopped) {
      const results = this.#results.splice(0, CALLBACKS[this.#callbacks].size);
      while (!this.#stopped && !(await this.post('callback', results))) await sleep(1000);
      if (!this.#stopped) this.waiting -= results.length;
    }
    this.#lanes--;
  }

  #postTo(url: string, body: string): Promise<boolean> {
    return new Promise((resolve) => {
      const request = http.request(url, { method: 'POST', agent, headers: this.#headers, timeout: TIMEOUT_MS });
      request.on('response', (response) => {
        let text = '';
        response.on('data', (chunk) => {
          text += chunk;
        });
        response.on('close', () => resolve(response.statusCode === 200 && /"code" *: *200\b/.test(text)));
      });
      request.on('timeout', () => request.destroy());
      request.on('error', () => resolve(false));
      request.end(body);
    });
  }
}
