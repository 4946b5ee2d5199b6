import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type Logger, messageOf } from '../handler.ts';
import { type Callback, type Reply, SUCCESS, TOKEN_HEADER } from './wire.ts';

const CALL_MS = 3000;
const RETRY_MS = 3000;
const CALLBACK_BATCH = 50;

export interface AdminSettings {
  readonly addresses: readonly string[];
  readonly token: string;
  /** Where results wait for the next start while no server takes them. */
  readonly spareFile: string;
  readonly logger: Logger;
}

/** The executor's calls to its servers. */
export class AdminClient {
  readonly #settings: AdminSettings;
  readonly #unsent: Callback[];
  #sending = false;
  #retry: NodeJS.Timeout | undefined;
  #spared: boolean;
  #closed = false;

  constructor(settings: AdminSettings) {
    this.#settings = settings;
    this.#unsent = this.#readSpared();
    this.#spared = this.#unsent.length > 0;
    void this.#sendResults();
  }

  get hasUnsent(): boolean {
    return this.#unsent.length > 0;
  }

  /** Tries each server in turn. Resolves to null if one agreed, and otherwise to what went wrong. */
  async call(endpoint: string, body: unknown): Promise<string | null> {
    const troubles: string[] = [];
    for (const address of this.#settings.addresses) {
      try {
        const response = await fetch(`${address}/api/${endpoint}`, {
          method: 'POST',
          headers: { 'content-type': 'application/json;charset=UTF-8', [TOKEN_HEADER]: this.#settings.token },
          body: JSON.stringify(body),
          redirect: 'error',
          signal: AbortSignal.timeout(CALL_MS),
        });
        const text = await response.text();
        const reply: Partial<Reply> = response.ok ? JSON.parse(text) : { msg: `HTTP ${response.status}` };
        if (reply.code === SUCCESS) return null;
        troubles.push(`${address}: ${reply.msg}`);
      } catch (error) {
        troubles.push(`${address}: ${messageOf((error as Error).cause ?? error)}`);
      }
    }
    return troubles.join('; ');
  }

  report(callback: Callback): void {
    this.#unsent.push(callback);
    void this.#sendResults();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#spare();
  }

  async #sendResults(): Promise<void> {
    if (this.#sending) return;
    this.#sending = true;
    while (this.hasUnsent && !this.#closed) {
      const batch = this.#unsent.slice(0, CALLBACK_BATCH);
      const trouble = await this.call('callback', batch);
      if (this.#closed) return;
      if (trouble === null) {
        this.#unsent.splice(0, batch.length);
        continue;
      }
      if (!this.#spared) this.#settings.logger.warn(`Cannot report results, and will keep trying: ${trouble}`);
      this.#spare();
      await new Promise((resolve) => {
        this.#retry = setTimeout(resolve, RETRY_MS);
      });
    }
    this.#spare();
    this.#sending = false;
  }

  /** Makes the file hold exactly the unsent results. */
  #spare(): void {
    if (!this.#spared && !this.hasUnsent) return;
    const { spareFile, logger } = this.#settings;
    this.#spared = this.hasUnsent;
    try {
      if (this.hasUnsent) {
        writeFileSync(`${spareFile}.new`, JSON.stringify(this.#unsent), { mode: 0o600 });
        renameSync(`${spareFile}.new`, spareFile);
      } else rmSync(spareFile, { force: true });
    } catch (error) {
      logger.error(`Cannot keep unsent results on disk: ${messageOf(error)}`);
    }
  }

  #readSpared(): Callback[] {
    try {
      return [...JSON.parse(readFileSync(this.#settings.spareFile, 'utf8'))];
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') {
        this.#settings.logger.error(`Cannot read the results in ${this.#settings.spareFile}: ${messageOf(error)}`);
      }
      return [];
    }
  }
}
