import type { Result } from '../../links/link.ts';
import { resultText } from '../../links/result-text.ts';
import { fieldsOf, SUCCESS, TIMED_OUT, verdictOf } from './answers.ts';

/** The results in a callback of any dialect, leaving out items with no id or no code. Null if it is not a callback. */
export function readCallback(body: unknown): Result[] | null {
  const items = Array.isArray(body) ? body : fieldsOf(body).callbackList;
  if (!Array.isArray(items)) return null;
  const results: Result[] = [];
  for (const item of items) {
    const attemptId = integerOf(fieldsOf(item).logId);
    const verdict = verdictOf(item);
    const code = integerOf(verdict.code);
    if (attemptId === null || attemptId <= 0 || code === null) continue;
    const outcome = code === SUCCESS ? 'succeeded' : code === TIMED_OUT ? 'timed-out' : 'failed';
    results.push({ attemptId, outcome, message: resultText(verdict.message) });
  }
  return results;
}

/** Many applications configure their JSON library to write 64-bit numbers as strings. */
function integerOf(value: unknown): number | null {
  const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  return Number.isSafeInteger(number) ? (number as number) : null;
}
