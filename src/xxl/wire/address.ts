import { z } from 'zod';

const MAX_ADDRESS_LENGTH = 255;

/** Why an executor cannot be called at this address, or null if it can. */
export function addressFault(address: string): string | null {
  if (address.length > MAX_ADDRESS_LENGTH) return `is over ${MAX_ADDRESS_LENGTH} characters`;
  if (/^(\[[\da-f:]+\]|[\w.-]+):\d+$/i.test(address)) {
    return 'is a bare host and port, as XXL-JOB 2.0 and 2.1 register. Belfry needs an executor of 2.2 or later, at an http:// or https:// address';
  }
  if (!/^https?:\/\/[^\s\p{C}]+$/iu.test(address) || !URL.canParse(address))
    return 'must be an http:// or https:// URL';
  const { username, password, search, hash } = new URL(address);
  return username || password || search || hash ? 'may not hold a user name, password, query or fragment' : null;
}

/** An executor's base URL. It is kept as written, because the `hash` route hashes the text. */
export const addressSpec = z.string().superRefine((address, context) => {
  const fault = addressFault(address);
  if (fault !== null) context.addIssue(fault);
});
