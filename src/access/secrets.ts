import { createHash, randomBytes } from 'node:crypto';

/** 192 random bits in hex, which need no quoting in a shell, a properties file or YAML. The prefix aids scanners. */
export function newSecret(prefix: string): string {
  return `${prefix}_${randomBytes(24).toString('hex')}`;
}

/** Secrets are looked up and compared by digest, so the time that this takes says nothing about the secret. */
export function digestOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Whether a supplied token is short or repetitive enough to be guessed. */
export function isWeak(token: string): boolean {
  return token.length < 20 || new Set(token).size < 8;
}
