import { isDeepStrictEqual } from 'node:util';
import type { JobSpec } from '../../engine/job-spec.ts';
import { hideSecrets } from '../../job-secrets.ts';
import type { Change } from './schemas.ts';

type Fields = Record<string, unknown>;

const hasFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function differing(from: unknown, to: unknown, path: string[]): string[][] {
  if (!hasFields(from) || !hasFields(to)) return isDeepStrictEqual(from, to) ? [] : [path];
  return Object.keys({ ...from, ...to }).flatMap((key) => differing(from[key], to[key], [...path, key]));
}

/** A secret that changed is listed, and hidden on both sides. */
export function changedFields(from: JobSpec, to: JobSpec): Change['fields'] {
  const paths = from === to ? [] : differing(from, to, []);
  const shown = (spec: JobSpec, path: string[]): unknown =>
    hideSecrets(
      path.reduce<unknown>((value, key) => (value as Fields)[key], spec),
      path,
    );
  return paths.map((path) => ({ field: path.join('.'), from: shown(from, path), to: shown(to, path) }));
}
