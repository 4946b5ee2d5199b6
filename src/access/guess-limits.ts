import { Problem } from '../problem.ts';
import { Allowance } from './allowance.ts';

export interface Guess {
  /** Stands for one password of one user, so that a new password starts afresh. */
  readonly account: string;
  readonly origin: string;
  /** The user last signed in from this origin. */
  readonly familiar: boolean;
}

/**
 * Slows the guessing of passwords, on this node. Only wrong guesses count and every limit lapses by itself.
 * What strangers elsewhere do never keeps a user out at the address from which they last signed in.
 */
export class GuessLimits {
  readonly #byPair = new Allowance(5, 30_000);
  readonly #byOrigin = new Allowance(30, 5000);
  // Refills faster than one origin can drain it, so that it takes several strangers to hold anyone else up.
  readonly #byAccount = new Allowance(20, 10_000);

  /** Throws if the guess must wait. */
  check({ account, origin, familiar }: Guess): void {
    const waitMs = Math.max(
      this.#byPair.waitMs(`${origin} ${account}`),
      familiar ? 0 : Math.max(this.#byOrigin.waitMs(origin), this.#byAccount.waitMs(account)),
    );
    if (waitMs === 0) return;
    const message = `Too many wrong passwords. Try again in ${Math.ceil(waitMs / 1000)} s.`;
    throw new Problem('throttled', 'too-many-guesses', message);
  }

  countWrong({ account, origin }: Guess): void {
    this.#byPair.spend(`${origin} ${account}`);
    this.#byOrigin.spend(origin);
    this.#byAccount.spend(account);
  }
}
