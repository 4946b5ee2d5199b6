/** Measures any running server that speaks XXL-JOB's protocol, Belfry included. */
import { Arrivals, handlerOf, placeOf } from '../load/arrivals.ts';
import { Executor, type RunRequest } from '../load/executor.ts';
import { type Observation, observe } from '../load/observe.ts';
import type { Callbacks } from '../load/reporter.ts';
import { type Login, openConsole, type PeerJob } from './consoles.ts';
import { cronOf, planCronWindow } from './cron-window.ts';

export const PEER_DEFAULTS = {
  kind: 'xxl2' as Login['kind'],
  user: 'admin',
  password: '',
  token: '',
  jobs: 1000,
  idle: 0,
  every: 1,
  spread: false,
  seconds: 30,
  warmup: 10,
  lead: 0,
  drain: 15,
  apps: 1,
  executors: 4,
  callbacks: 'batch' as Callbacks,
  pids: '',
};
export type PeerOptions = typeof PEER_DEFAULTS & { url: string };

const NEVER_SOON = '0 0 3 1 1 ? 2099';
const CALLS_AT_ONCE = 32;

export async function measurePeer(
  options: PeerOptions,
): Promise<Observation & { jobsCreatedPerSecond: number; apps: string[] }> {
  const urls = options.url.split(',').map((url) => url.replace(/\/$/, ''));
  if (urls.some((url) => !/^(127(\.\d+){3}|localhost|\[::1\])$/.test(new URL(url).hostname))) {
    throw new Error('--url must name this machine by a loopback address, since the executors listen on one.');
  }
  const apps = Array.from({ length: options.apps }, (_, place) => `load-${Date.now().toString(36)}-${place}x`);
  const server = await openConsole({ ...options, url: urls[0] as string });
  async function addJobs(count: number, define: (place: number) => Omit<PeerJob, 'app'>): Promise<void> {
    let next = 0;
    const lane = async (): Promise<void> => {
      for (let place = next++; place < count; place = next++) {
        await server.addJob({ app: apps[place % apps.length] as string, ...define(place) });
      }
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, lane));
  }

  let arrivals: Arrivals | undefined;
  const onRun = ({ executorHandler, logId }: RunRequest): boolean => {
    arrivals?.note(placeOf(executorHandler), logId);
    return true;
  };
  const executors: Executor[] = [];
  try {
    for (const app of apps) {
      const own = Array.from({ length: options.executors }, () => new Executor({ ...options, urls, app, onRun }));
      executors.push(...own);
      await Promise.all(own.map((executor) => executor.start()));
      await server.addApp(
        app,
        own.map(({ address }) => address),
      );
    }
    await addJobs(options.idle, (place) => ({ handler: `idle-${place}`, cron: NEVER_SOON }));

    const setUpFrom = Date.now();
    const window = planCronWindow(setUpFrom + 1000 * (options.lead || 10 + options.jobs / 400), options);
    const phaseOf = (place: number): number => (options.spread ? 1000 * (place % options.every) : 0);
    arrivals = new Arrivals(
      window,
      Array.from({ length: options.jobs }, (_, place) => ({ phaseMs: phaseOf(place), deliveries: 1 })),
    );
    await addJobs(options.jobs, (place) => ({ handler: handlerOf(place), cron: cronOf(window, phaseOf(place)) }));
    const jobsCreatedPerSecond = Math.round((1000 * options.jobs) / (Date.now() - setUpFrom));
    if (Date.now() > window.start - 2000) {
      throw new Error(`Creating jobs (${jobsCreatedPerSecond} a second) ran into the window: raise --lead.`);
    }
    console.error(`firing from ${new Date(window.start).toISOString()} for ${options.seconds} s`);
    const pids = options.pids.split(',').filter(Boolean).map(Number);
    const seen = await observe({ window, arrivals, executors, pids, drainMs: options.drain * 1000 });
    return { ...seen, jobsCreatedPerSecond, apps };
  } finally {
    await Promise.all(executors.map((executor) => executor.stop()));
  }
}
