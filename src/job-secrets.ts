/** Keeps credentials that were typed into a job out of exports, diffs and the audit trail. */

import type { JobSpec } from './engine/job-spec.ts';
import { Problem } from './problem.ts';

/** Stands for a secret that was left on the server. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it has the form of a job file's placeholders
export const KEPT = '${{ kept }}';

const SECRET_WORD = '(?:passw(?:or)?d|pwd|secret|token|(?:api|access|secret|private)[-_]?key|signature|密码|密钥)';
const SECRET_HEADER = new RegExp(`authorization|cookie|${SECRET_WORD}`, 'i');
const SECRET_VALUES = [
  new RegExp(`(${SECRET_WORD}["']? ?[:=] ?)("[^"]+"|'[^']+'|[^\\s"'&,;}]+)`, 'gi'),
  /([?&](?:key|sign)=)([^\s"'&]+)/gi,
  /(:\/\/[^\s/:@]{0,256}:)([^\s/@]+)(?=@)/g,
];
const TEXT_FIELDS = ['param', 'template', 'url', 'body'];

/** A reference to an agent's secret, or to another step's output, is no secret itself. */
const isReference = (value: string): boolean => value.includes('{{');

function masked(text: string, path: readonly string[]): string {
  const [parent, field = ''] = path.slice(-2);
  if (parent === 'headers' && SECRET_HEADER.test(field)) return isReference(text) ? text : KEPT;
  if (parent !== 'items' && !TEXT_FIELDS.includes(path.at(-1) ?? '')) return text;
  const hide = (all: string, lead: string, value: string, at: number, whole: string): string => {
    if (isReference(value) || whole.slice(Math.max(0, at - 3), at).includes('{{')) return all;
    const quote = /^["']/.exec(value)?.[0] ?? '';
    return lead + quote + KEPT + quote;
  };
  return SECRET_VALUES.reduce((rest, pattern) => rest.replace(pattern, hide), text);
}

function mapTexts(value: unknown, path: string[], change: (text: string, path: string[]) => string): unknown {
  if (typeof value === 'string') return change(value, path);
  // No field of a job lies deeper, so validation refuses what does.
  if (typeof value !== 'object' || value === null || path.length > 8) return value;
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, [...path, `${index}`], change));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, [...path, key], change)]));
}

/** `value` is a job, or the part of one that lies at `path`. */
export function hideSecrets<Value>(value: Value, path: string[] = []): Value {
  return mapTexts(value, path, masked) as Value;
}

/** Puts back what `hideSecrets` took out of `stored`. The text round it must be as it was exported. */
export function restoreSecrets(written: unknown, stored: () => JobSpec | undefined): unknown {
  return mapTexts(written, [], (text, path) => {
    if (!text.includes(KEPT) || path.at(-1) === 'source') return text;
    const kept = path.reduce<unknown>((value, key) => Object(value)[key], stored());
    if (typeof kept === 'string' && masked(kept, path) === text) return kept;
    const message = `${KEPT} stands for a secret, and this server has none in the same text. Give the value instead.`;
    throw new Problem('invalid', 'no-kept-secret', message, path.join('.'));
  });
}
