import type { LogPage, NoLog } from '../../links/link.ts';
import type { LogSearch } from './schemas/logs.ts';

export type ReadLog = (fromLine: number) => Promise<LogPage | NoLog>;

/** A search of a long log answers with what it has after this, and says where to go on. */
const BUDGET_MS = 1000;
/** How much of a long line is shown on each side of the match. */
const CONTEXT = 500;

export async function searchLog(
  read: ReadLog,
  { text, fromLine, limit }: { text: string; fromLine: number; limit: number },
): Promise<LogSearch> {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
  const deadline = performance.now() + BUDGET_MS;
  const matches: LogSearch['matches'] = [];
  let nextLine = fromLine;
  do {
    const page = await read(nextLine);
    if (page.kind !== 'page') return { matches, nextLine: null, missing: { code: page.kind, message: page.message } };
    if (page.nextLine === nextLine) return { matches, nextLine: null, missing: null };
    const firstLine = page.firstLine ?? nextLine;
    for (const [index, content] of page.text.split('\n').entries()) {
      const at = content.search(pattern);
      if (at < 0) continue;
      const line = firstLine + index;
      matches.push({ line, text: content.slice(Math.max(0, at - CONTEXT), at + text.length + CONTEXT) });
      if (matches.length === limit) return { matches, nextLine: line + 1, missing: null };
    }
    nextLine = page.nextLine;
  } while (performance.now() < deadline);
  return { matches, nextLine, missing: null };
}
