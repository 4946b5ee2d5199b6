import type { z } from 'zod';
import type { Remark } from './schemas.ts';

const MAX_PER_JOB = 10;

/** One fault for each field of a job that is wrong. */
export function faultsOf({ issues }: z.ZodError): Pick<Remark, 'field' | 'code' | 'message'>[] {
  const faults = issues.flatMap((issue) => {
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...issue.path, key], message: 'is not a field that Belfry knows' }));
    }
    return [{ path: issue.path, message: (issue.code === 'invalid_key' && issue.issues[0]?.message) || issue.message }];
  });
  return faults
    .slice(0, MAX_PER_JOB)
    .map(({ path, message }) => ({ field: path.join('.') || null, code: 'invalid-input', message }));
}
