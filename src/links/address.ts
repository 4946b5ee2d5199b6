import { z } from 'zod';
import { ADDRESS_PREFIX } from '../../executor/src/dial-out/protocol.ts';

const MAX_ADDRESS_LENGTH = 255;

/** A host and port with no scheme, which is how the oldest executors that Belfry calls are addressed. */
export function isBare(address: string): boolean {
  return !address.startsWith(ADDRESS_PREFIX) && /^(\[[\da-f:]+\]|[\w.-]+):\d+$/i.test(address);
}

/** Why an executor cannot be called at this address, or null if it can. */
export function addressFault(address: string): string | null {
  if (address.length > MAX_ADDRESS_LENGTH) return `is over ${MAX_ADDRESS_LENGTH} characters`;
  if (isBare(address) && URL.canParse(`http://${address}`)) return null;
  if (!/^https?:\/\/[^\s\p{C}]+$/iu.test(address) || !URL.canParse(address))
    return 'must be an http:// or https:// URL, such as http://10.0.0.5:9999/';
  const { username, password, search, hash } = new URL(address);
  return username || password || search || hash ? 'may not hold a user name, password, query or fragment' : null;
}

/** An executor's address, registered or listed. It is kept as written, because the `hash` route hashes the text. */
export const addressSpec = z.string().superRefine((address, context) => {
  const fault = addressFault(address);
  if (fault !== null) context.addIssue(fault);
});
