/** A plan, for people. */
import { structuredPatch } from 'diff';
import type { Change, Plan } from '../api/apply/schemas.ts';
import { counted, localTime } from './terminal.ts';

const SIGNS = { create: '+', restore: '+', update: '~', delete: '-' };
const DONE = { create: 'created', update: 'updated', restore: 'restored', delete: 'deleted' };
const NAMES_SHOWN = 5;

export function planText({ changes, unchanged, unlisted }: Plan, applied: boolean): string {
  const counts = Object.entries(DONE).flatMap(([kind, done]) => {
    const count = changes.filter((change) => change.kind === kind).length;
    return count === 0 ? [] : `${count} ${applied ? done : `to ${kind}`}`;
  });
  const summary = `${counts.join(', ') || 'No changes'}; ${unchanged} unchanged.`;
  const names = unlisted.slice(0, NAMES_SHOWN).join(', ') + (unlisted.length > NAMES_SHOWN ? ', …' : '');
  const kept =
    unlisted.length > 0 ? [`Kept without --prune: ${counted(unlisted.length, 'job')} in no file (${names}).`] : [];
  return [...changes.flatMap(changeLines), summary, ...kept].join('\n');
}

function changeLines({ app, job, kind, fields, fires }: Change): string[] {
  const details = fields.flatMap(fieldLines);
  if (fires && kind === 'update') details.push(`next fires were: ${times(fires.from)}`);
  if (fires && kind !== 'delete') details.push(`next fires:      ${times(fires.to)}`);
  return [`${SIGNS[kind]} ${app}/${job}`, ...details.map((line) => `    ${line}`)];
}

function times(fires: string[]): string {
  return fires.map(localTime).join('  ') || 'none';
}

function fieldLines({ field, from, to }: Change['fields'][number]): string[] {
  const [was, is] = [from, to].map((value) => JSON.stringify(value) ?? 'none');
  if (was === is) return [`${field}: a secret in it changes`];
  const isLong = typeof from === 'string' && typeof to === 'string' && `${from}${to}`.includes('\n');
  if (!isLong) return [`${field}: ${was} → ${is}`];
  const patch = structuredPatch('', '', from, to, '', '', { context: 2, maxEditLength: 2000 });
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]) ?? ['is rewritten'];
  return [`${field}:`, ...lines.map((line) => `  ${line}`)];
}
