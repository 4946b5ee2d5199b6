import { Problem } from '../problem.ts';

/** A time as people type it, for the API: `now`, `2h ago`, `in 10m`, or ISO 8601, by default in this machine's zone. */
export async function instantOf(flag: string, typed: string | undefined, isEnd = false): Promise<string | undefined> {
  if (typed === undefined) return undefined;
  try {
    return new Date(await epochOf(typed, isEnd)).toISOString();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem('invalid', error.code, `${flag}: ${error.message}`);
  }
}

async function epochOf(typed: string, isEnd: boolean): Promise<number> {
  if (typed === 'now') return Date.now();
  const [, ahead, behind] = /^(?:in (.+)|(.+) ago)$/.exec(typed) ?? [];
  const length = ahead ?? behind;
  if (length) return Date.now() + (ahead ? 1 : -1) * (await import('../schedule/duration.ts')).durationMs(length);
  const { parseEnd, parseInstant } = await import('../schedule/instant.ts');
  return (isEnd ? parseEnd : parseInstant)(typed, Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC');
}
