import type { Answer, Request } from '../../../executor/src/dial-out/protocol.ts';

/** What came of a request. Plain data, since it may travel back from another node. */
export type Reply =
  | ({ readonly kind: 'answer' } & Answer)
  /** The executor never read the request, and never will. */
  | { readonly kind: 'unsent'; readonly message: string }
  | { readonly kind: 'unanswered'; readonly message: string };

export type OnReply = (reply: Reply) => void;

/** Puts a request to one executor, and calls back exactly once. */
export type Ask = (request: Request, onReply: OnReply) => void;

/**
 * Requests that await a reply. They age by sweeps, not by the clock: there is no timer for each,
 * and a stall of this process is not blamed on the other end.
 */
export class Questions {
  readonly #open = new Map<number, { onReply: OnReply; sweepsLeft: number }>();
  readonly #sweeps: number;
  #seq = 0;

  constructor(sweeps: number) {
    this.#sweeps = sweeps;
  }

  /** Returns the number by which the reply will be known. */
  add(onReply: OnReply): number {
    this.#open.set(++this.#seq, { onReply, sweepsLeft: this.#sweeps });
    return this.#seq;
  }

  settle(seq: number, reply: Reply): void {
    const question = this.#open.get(seq);
    this.#open.delete(seq);
    question?.onReply(reply);
  }

  settleAll(reply: Reply): void {
    for (const seq of [...this.#open.keys()]) this.settle(seq, reply);
  }

  sweep(message: string): void {
    for (const [seq, question] of [...this.#open]) {
      if (--question.sweepsLeft === 0) this.settle(seq, { kind: 'unanswered', message });
    }
  }
}
