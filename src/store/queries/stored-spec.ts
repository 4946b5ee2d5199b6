import type { ZodError } from 'zod';
import { type JobSpec, jobSpec } from '../../engine/job-spec.ts';

export interface StoredSpec {
  spec: JobSpec;
  /** Why the stored definition cannot be used. `spec` then holds the fields that are sound, and defaults. */
  fault: string | null;
}

export function readSpec(json: string): StoredSpec {
  let stored: unknown;
  try {
    stored = JSON.parse(json);
  } catch {
    return { spec: soundFields({}), fault: 'The stored definition is not JSON.' };
  }
  const parsed = jobSpec.safeParse(stored);
  if (parsed.success) return { spec: parsed.data, fault: null };
  return { spec: soundFields(Object(stored)), fault: faultOf(parsed.error) };
}

function faultOf({ issues }: ZodError): string {
  const faults = issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  return `The stored definition is not valid: ${faults.join('; ')}`;
}

function soundFields(stored: Record<string, unknown>): JobSpec {
  const fields = Object.entries(jobSpec.shape).map(([name, field]) => {
    const parsed = field.safeParse(stored[name]);
    return [name, parsed.success ? parsed.data : field.parse(undefined)];
  });
  return Object.fromEntries(fields);
}
