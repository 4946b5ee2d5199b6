import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { Turns } from './turns.ts';

export const MAX_PASSWORD_LENGTH = 1024;

export const passwordSpec = z
  .string()
  .min(10, 'must have at least 10 characters')
  .max(MAX_PASSWORD_LENGTH)
  .refine((password) => new Set(password).size >= 5, 'must have at least 5 different characters');

type Cost = readonly [N: number, r: number, p: number];

/** The one of OWASP's equivalent scrypt settings that takes 32 MiB. */
const COST: Cost = [2 ** 15, 8, 3];
/** For a password of 192 random bits, which no speed makes guessable, and whose hash start-up waits for. */
const COST_OF_RANDOM: Cost = [2 ** 10, 8, 1];
const MAX_WAITING = 100;

export const randomPassword = (): string => randomBytes(24).toString('hex');

/** A bare digest from another system, kept until its user first signs in. */
export const importedHash = (algorithm: 'md5' | 'sha256', hex: string): string => `imported$${algorithm}$${hex}`;
export const isImported = (hash: string | null): boolean => hash?.startsWith('imported$') ?? false;

/** Hashes on Node's thread pool, one at a time, so that a burst of sign-ins leaves a core and the pool to jobs. */
export class Passwords {
  readonly #turns = new Turns(1, MAX_WAITING);

  hash(password: string): Promise<string> {
    return this.#turns.take(() => hashAt(password, COST));
  }

  /** A password and its hash. */
  async generate(): Promise<{ password: string; hash: string }> {
    const password = randomPassword();
    return { password, hash: await hashAt(password, COST_OF_RANDOM) };
  }

  /** Takes as long without a hash as with one, so that the time does not tell which users exist. */
  matches(password: string, hash: string | null): Promise<boolean> {
    return this.#turns.take(async () => {
      if (hash === null) return hashAt(password, COST).then(() => false);
      if (isImported(hash)) {
        const [, algorithm = '', hex = ''] = hash.split('$');
        await hashAt(password, COST);
        return timingSafeEqual(createHash(algorithm).update(password).digest(), Buffer.from(hex, 'hex'));
      }
      const [, N, r, p, salt = '', key = ''] = hash.split('$');
      const derived = await derive(password, salt, [Number(N), Number(r), Number(p)]);
      return timingSafeEqual(derived, Buffer.from(key, 'base64'));
    });
  }
}

async function hashAt(password: string, cost: Cost): Promise<string> {
  const salt = randomBytes(16).toString('base64');
  return ['scrypt', ...cost, salt, (await derive(password, salt, cost)).toString('base64')].join('$');
}

function derive(password: string, salt: string, [N, r, p]: Cost): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards and input methods differ in how they compose the same characters.
    scrypt(password.normalize('NFKC'), salt, 32, { N, r, p, maxmem: 256 * N * r }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
