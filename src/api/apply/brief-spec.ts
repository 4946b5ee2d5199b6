import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type JobSpec, jobSpec } from '../../engine/job-spec.ts';

/** The job as one would write it: without the fields that have their default. */
export function briefSpec(spec: JobSpec): Record<string, unknown> {
  return withoutDefaults(spec, jobSpec) as Record<string, unknown>;
}

function withoutDefaults(value: unknown, schema: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return withoutDefaults(value, schema.unwrap());
  if (!(schema instanceof z.ZodObject || schema instanceof z.ZodRecord)) return value;
  const brief: Record<string, unknown> = {};
  for (const [name, item] of Object.entries(value)) {
    const field = schema instanceof z.ZodObject ? schema.shape[name] : schema.valueType;
    const isDefault = field instanceof z.ZodDefault && isDeepStrictEqual(item, field.def.defaultValue);
    if (item !== undefined && !isDefault) brief[name] = withoutDefaults(item, field);
  }
  return brief;
}
