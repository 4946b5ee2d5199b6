/** One node's way to the simulated executors, over a network that loses and delays. */
import type {
  AttemptRef,
  Delivery,
  Finding,
  Inquiry,
  Link,
  NoLog,
  Peer,
  Permit,
  Receipt,
  StopAnswer,
  Survey,
} from '../../../src/links/link.ts';
import type { SimulatedExecutor } from './executor.ts';
import type { Process } from './time.ts';
import type { World } from './world.ts';

const REPLY_WAIT_MS = 3000;
const TRANSIT_MS = 2;
const UNREACHABLE = { kind: 'unreachable', message: 'no answer' } as const;

interface Call<Answer> {
  /** Asked just before the write. */
  readonly permit?: Permit;
  /** Runs in the executor. */
  serve(executor: SimulatedExecutor, isStray: boolean): Answer;
  readonly ifUnwritten: Answer;
  readonly ifWithheld?: Answer;
  readonly ifUnanswered?: Answer;
}

export class SimulatedLink implements Link {
  readonly #world: World;
  readonly #process: Process;
  readonly #executors: ReadonlyMap<string, SimulatedExecutor>;
  readonly #onPermitted: (peer: Peer, delivery: Delivery) => void;

  constructor(
    world: World,
    process: Process,
    executors: ReadonlyMap<string, SimulatedExecutor>,
    onPermitted: (peer: Peer, delivery: Delivery) => void,
  ) {
    this.#world = world;
    this.#process = process;
    this.#executors = executors;
    this.#onPermitted = onPermitted;
  }

  deliver(peer: Peer, delivery: Delivery, permit: Permit, done: (receipt: Receipt) => void): void {
    void this.#call<Receipt>(peer, `deliver`, delivery, {
      permit: () => {
        const permitted = permit();
        if (permitted) this.#onPermitted(peer, delivery);
        return permitted;
      },
      serve: (executor, isStray) => executor.receive(delivery, isStray),
      ifUnwritten: { kind: 'unsent', why: 'unreachable', message: 'no connection' },
      ifWithheld: { kind: 'unsent', why: 'withheld', message: 'withheld' },
      ifUnanswered: { kind: 'doubtful', message: 'no answer' },
    }).then(done);
  }

  stop(peer: Peer, attempt: AttemptRef, permit: Permit): Promise<StopAnswer> {
    const serve = (executor: SimulatedExecutor, isStray: boolean): StopAnswer => executor.kill(attempt, isStray);
    return this.#call(peer, 'kill', attempt, { permit, serve, ifUnwritten: 'unanswered' });
  }

  inspect(peer: Peer, attempt: AttemptRef, inquiry: Inquiry): Promise<Finding> {
    const serve = (executor: SimulatedExecutor): Finding => executor.inspect(attempt, inquiry);
    return this.#call(peer, 'inspect', attempt, { serve, ifUnwritten: UNREACHABLE });
  }

  survey(peer: Peer, witness: AttemptRef | null): Promise<Survey> {
    const serve = (executor: SimulatedExecutor): Survey => ({ kind: 'reachable', traits: executor.traits(witness) });
    return this.#call(peer, 'survey', null, { serve, ifUnwritten: UNREACHABLE });
  }

  async readLog(): Promise<NoLog> {
    return { kind: 'missing', message: 'Simulated handlers print nothing.' };
  }

  async close(): Promise<void> {}

  /** An executor serves requests in the order in which they were written, even after a hang. */
  async #call<Answer>(peer: Peer, what: string, attempt: AttemptRef | null, call: Call<Answer>): Promise<Answer> {
    const { random, weather } = this.#world;
    const node = this.#process;
    const { permit, serve, ifUnwritten, ifWithheld = ifUnwritten, ifUnanswered = ifUnwritten } = call;
    const noted = (answer: Answer): Answer => {
      const kind = (answer as { kind?: string }).kind ?? answer;
      this.#world.note(`${what}: ${kind}`, [attempt?.id, peer.address, answer]);
      return answer;
    };
    await node.sleep(random.spread(1, random.chance(weather.network) ? 6000 : 5));
    const executor = this.#executors.get(peer.address);
    if (!executor?.process.isAlive || random.chance(weather.network / 2)) return noted(ifUnwritten);
    if (permit && !permit()) return noted(ifWithheld);
    const { process: remote } = executor;
    const isStray = permit !== undefined && random.chance(weather.freezeAtWrite);
    if (isStray) {
      this.#world.note('frozen before a write', attempt?.id);
      node.freeze(random.spread(2000, 20_000));
      await node.sleep(0);
    }
    const answer = await new Promise<Answer>((resolve) => {
      node.after(REPLY_WAIT_MS, () => resolve(ifUnanswered));
      if (random.chance(weather.network / 2)) return;
      remote.after(TRANSIT_MS, () => {
        const served = serve(executor, isStray);
        node.after(random.spread(1, random.chance(2 * weather.network) ? 20_000 : 5), () => resolve(served));
      });
    });
    return noted(answer);
  }
}
