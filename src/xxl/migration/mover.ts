import type { Logger } from 'pino';
import type { Services } from '../../api/rest/services.ts';
import { Duty } from '../../node/duty.ts';
import { Problem } from '../../problem.ts';
import { awaitExecutors, type Move, resume, stop } from './cut-over.ts';
import { type ImportedApp, readImportedApps, type Stage, updateMove, type Waiting } from './imported-apps.ts';
import { RegistryWatch } from './registry-watch.ts';
import type { Sources } from './source/sources.ts';
import { drain, handBack } from './way-back.ts';

const MOVING: Stage[] = ['stopping', 'repointing', 'resuming', 'returning', 'draining'];
const WHILE_MOVING_MS = 1000;
const WHILE_IDLE_MS = 3000;

/**
 * Takes the apps that are being moved through their stages, on one node of the cluster. All that it knows is stored,
 * so a move goes on after a restart, and whether or not the command that began it is still watching.
 */
export class Mover {
  readonly #services: Services;
  readonly #sources: Sources;
  readonly #duty: Duty;
  readonly #watches = new Map<number, RegistryWatch>();

  constructor(services: Services, sources: Sources, log: Logger, isMyTurn: () => boolean) {
    this.#services = services;
    this.#sources = sources;
    this.#duty = new Duty('move imported apps', log, async () => (isMyTurn() ? this.#pass() : WHILE_IDLE_MS));
  }

  wake(): void {
    this.#duty.wake();
  }

  stop(): Promise<void> {
    return this.#duty.stop();
  }

  async #pass(): Promise<number> {
    const { database } = this.#services;
    const apps = await readImportedApps(database, MOVING);
    let wait = apps.length > 0 ? WHILE_MOVING_MS : WHILE_IDLE_MS;
    for (const app of apps) {
      const waiting = await this.#advance(app).catch((error): Waiting => {
        if (error instanceof Problem) return { code: 'trouble', message: error.message };
        throw error;
      });
      if (!waiting) wait = 0;
      else if (waiting.message !== app.waiting?.message) await updateMove(database, app, { waiting });
    }
    return wait;
  }

  #advance(app: ImportedApp): Promise<Waiting | null> {
    const { handover, origin, stage } = app;
    if (!handover) throw new Error(`${app.name} is ${stage}, and nobody asked for that.`);
    const move = { services: this.#services, app, handover, by: { name: handover.by, origin: null, reason: null } };
    if (origin.url === null || origin.starts || stage === 'draining') return this.#step({ ...move, old: null });
    return this.#sources.use(origin.url, (old) => this.#step({ ...move, old }));
  }

  #step(move: Move): Promise<Waiting | null> {
    const { id, stage } = move.app;
    if (stage === 'repointing') {
      const watch = this.#watches.get(id) ?? new RegistryWatch();
      this.#watches.set(id, watch);
      return awaitExecutors(move, watch);
    }
    this.#watches.delete(id);
    if (stage === 'stopping') return stop(move);
    if (stage === 'resuming') return this.#sources.alone(() => resume(move));
    return stage === 'returning' ? handBack(move) : drain(move);
  }
}
