import { once } from 'node:events';
import { validateHeaderValue } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { BaseExecutor, type CommonOptions, type OpenLink } from '../base-executor.ts';
import { required, serverUrls, wholeNumber } from '../settings.ts';
import { AdminClient } from './admin-client.ts';
import { createEndpoint } from './endpoint.ts';
import { JobQueues } from './job-queues.ts';
import { LogFiles } from './log-files.ts';

const HEARTBEAT_MS = 30_000;
const TIDY_MS = 3_600_000;

export interface XxlJobExecutorOptions extends CommonOptions {
  /** The servers, in a list or separated by commas, such as `http://10.0.0.1:8080/xxl-job-admin`. */
  adminAddresses: string | readonly string[];
  appName: string;
  /** Required, since whoever can reach the port could otherwise run any handler. */
  accessToken: string;
  /** The URL at which servers reach this executor. Default: `http://<ip>:<port>/`. */
  address?: string;
  /** Default: `host`, or else the machine's first outward IPv4 address. */
  ip?: string;
  /** Default: 9999. */
  port?: number;
  /** The interface to listen on. Default: all. */
  host?: string;
  /** Default: `./logs/xxl-job`. */
  logPath?: string;
  /** Less than 1 keeps logs for ever. Default: 30. */
  logRetentionDays?: number;
}

/** Runs handlers for an XXL-JOB server, or for Belfry, by listening for its calls. */
export class XxlJobExecutor extends BaseExecutor {
  readonly #options: XxlJobExecutorOptions;
  readonly #admins: string[];
  readonly #app: string;
  readonly #token: string;
  readonly #port: number;
  #address: string | undefined;

  constructor(options: XxlJobExecutorOptions) {
    super(options);
    this.#options = options;
    this.#admins = serverUrls('adminAddresses', options.adminAddresses);
    this.#app = required('appName', options.appName);
    this.#token = required('accessToken', options.accessToken, ': without one, anyone could run its handlers');
    validateHeaderValue('accessToken', this.#token);
    this.#port = wholeNumber('port', options.port ?? 9999, 0, 65_535);
  }

  /** The URL that it registers. Known once it has started. */
  get address(): string | undefined {
    return this.#address;
  }

  protected async open(): Promise<OpenLink> {
    const { logger, logCap, registry } = this;
    const { host, logPath = 'logs/xxl-job', logRetentionDays = 30 } = this.#options;
    for (const [name, { schedule, job }] of registry.definitions) {
      if (schedule || job) logger.warn(`The job that "${name}" declares is not created: this link cannot create jobs.`);
    }
    let draining = false;
    const files = new LogFiles(logPath, logger);
    const queues = new JobQueues({ app: this.#app, logCap, files, report: (callback) => admin.report(callback) });
    const server = createEndpoint({ token: this.#token, registry, queues, files, isDraining: () => draining });
    await once(server.listen(this.#port, host), 'listening');
    const { port } = server.address() as AddressInfo;
    const spareFile = join(logPath, `unsent-${encodeURIComponent(this.#app)}-${this.#port}.json`);
    const admin = new AdminClient({ addresses: this.#admins, token: this.#token, spareFile, logger });

    this.#address = this.#options.address || this.#ownUrl(port);
    const entry = { registryGroup: 'EXECUTOR', registryKey: this.#app, registryValue: this.#address };
    // One after another, so that a slow heartbeat cannot land after the removal.
    let announced = Promise.resolve();
    const announce = (endpoint: string): void => {
      announced = announced.then(async () => {
        const trouble = await admin.call(endpoint, entry);
        if (trouble !== null) logger.warn(`The ${endpoint} call failed: ${trouble}`);
      });
    };
    const tidy = async (): Promise<void> => {
      if (logRetentionDays >= 1) await files.removeOlderThan(logRetentionDays);
    };
    const timers = [setInterval(() => announce('registry'), HEARTBEAT_MS), setInterval(tidy, TIDY_MS)];
    announce('registry');
    await Promise.all([announced, tidy()]);

    return {
      drain: () => {
        draining = true;
        for (const timer of timers) clearInterval(timer);
        announce('registryRemove');
      },
      isSettled: () => queues.isEmpty && !admin.hasUnsent,
      stopAll: (reason) => queues.killAll(reason),
      close: async () => {
        admin.close();
        await announced;
        server.close();
        server.closeAllConnections();
      },
    };
  }

  #ownUrl(port: number): string {
    const { host } = this.#options;
    const outward = Object.values(networkInterfaces())
      .flat()
      .find((network) => network?.family === 'IPv4' && !network.internal);
    const bound = host === '0.0.0.0' || host === '::' ? undefined : host;
    const ip = this.#options.ip || bound || outward?.address || '127.0.0.1';
    return `http://${isIPv6(ip) ? `[${ip}]` : ip}:${port}/`;
  }
}
