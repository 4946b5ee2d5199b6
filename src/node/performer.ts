import type { Letter, News } from '../engine/events.ts';
import type { Contact, Effect } from '../engine/output.ts';
import type { Delivery, Link, Peer, Receipt } from '../links/link.ts';
import type { LogKeeper } from './log-keeper.ts';
import type { Batch } from './owner.ts';
import type { ExecutorTokens } from './scheduler.ts';

const DROPPED: Receipt = { kind: 'unsent', why: 'withheld', message: 'Its commit failed.' };

export interface PerformerContext {
  linkFor(address: string): Link;
  readonly tokens: ExecutorTokens;
  readonly logs: LogKeeper;
  mayAct(): boolean;
  traceparent(rootId: number, attemptId: number): string | undefined;
  /** Gets a letter to the app's owner, wherever and whenever that is. */
  forward(appId: number, letter: Letter): void;
}

/** Performs the effects of stored batches, and brings back what comes of them. */
export class Performer {
  readonly #context: PerformerContext;

  constructor(context: PerformerContext) {
    this.#context = context;
  }

  perform(batch: Batch): void {
    const { appId, name } = batch.owner;
    const peers = new Map<Contact, { peer: Peer; link: Link }>();
    for (const effect of batch.output.effects) {
      let route = peers.get(effect.to);
      if (!route) {
        const { address, tokenId, via } = effect.to;
        const peer = { app: name, address, via, token: this.#context.tokens.secretFor(appId, tokenId) };
        route = { peer, link: this.#context.linkFor(address) };
        peers.set(effect.to, route);
      }
      if (effect.kind === 'deliver') this.#deliver(batch, effect, route.link, route.peer);
      else void this.#call(batch, effect, route.link, route.peer);
    }
  }

  /** If the commit did land, its attempts are stored as sending. Only this node knows that none was sent. */
  drop({ owner, output }: Batch): void {
    for (const effect of output.effects)
      if (effect.kind === 'deliver') this.#forward(owner.appId, effect.delivery, DROPPED);
  }

  #permits({ owner, engine }: Batch, effect: Effect & { kind: 'deliver' | 'stop' }): boolean {
    return owner.engine === engine && !owner.isMuted && this.#context.mayAct() && engine.stillWants(effect);
  }

  #deliver(batch: Batch, effect: Effect & { kind: 'deliver' }, link: Link, peer: Peer): void {
    const { owner, engine } = batch;
    const { delivery } = effect;
    const traceparent = this.#context.traceparent(effect.rootId, delivery.id);
    owner.delivering++;
    link.deliver(
      peer,
      traceparent ? { ...delivery, traceparent } : delivery,
      () => this.#permits(batch, effect),
      (receipt) => {
        owner.delivering--;
        const current = owner.engine === engine;
        // An acceptance need not outlive a failed commit, and a doubt tells another engine nothing new.
        if (current && (receipt.kind === 'accepted' || receipt.kind === 'doubtful')) {
          owner.use((_, now) => engine.takeReceipt(delivery.id, delivery.sentAt, receipt, now));
        } else if (receipt.kind !== 'doubtful') this.#forward(owner.appId, delivery, receipt);
      },
    );
  }

  #forward(appId: number, { id, sentAt }: Delivery, receipt: Receipt): void {
    this.#context.forward(appId, { kind: 'receipt', attemptId: id, sentAt, receipt });
  }

  async #call(batch: Batch, effect: Exclude<Effect, { kind: 'deliver' }>, link: Link, peer: Peer): Promise<void> {
    let news: News;
    switch (effect.kind) {
      case 'stop': {
        const answer = await link.stop(peer, effect.attempt, () => this.#permits(batch, effect));
        news = { kind: 'stop-answered', attemptId: effect.attempt.id, answer };
        break;
      }
      case 'inspect': {
        const { id, sentAt } = effect.attempt;
        news = {
          kind: 'finding',
          attemptId: id,
          sentAt,
          finding: await link.inspect(peer, effect.attempt, effect.inquiry),
        };
        break;
      }
      case 'survey':
        news = { kind: 'surveyed', address: peer.address, survey: await link.survey(peer, effect.witness) };
        break;
      case 'copy-log':
        this.#context.logs.copy(peer, effect.attempt, effect.runId);
        return;
    }
    if (batch.owner.engine === batch.engine) batch.owner.hear(news);
  }
}
