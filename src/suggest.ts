import { closest, distance } from 'fastest-levenshtein';

/** A sentence that names the known word nearest to a mistyped one, with a space before it, or nothing. */
export function didYouMean(typed: string, known: readonly string[], prefix = ''): string {
  if (known.length === 0) return '';
  const byFolded = new Map(known.map((word) => [word.toLowerCase(), word]));
  const nearest = closest(typed.toLowerCase(), [...byFolded.keys()]);
  const isNear = distance(typed.toLowerCase(), nearest) <= Math.max(2, typed.length / 3);
  return isNear ? ` Did you mean ${prefix}${byFolded.get(nearest)}?` : '';
}
