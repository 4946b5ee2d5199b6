import { useEffect, useState } from 'react';
import { call } from '../../api/client.ts';
import type { Log } from '../../api/types.ts';
import { type Kept, type LogLines, MOST_LINES, withText } from './log-lines.ts';

const POLL_MS = 1000;
/** After so many characters in a row it stops, so that opening a huge log does not download it. */
const CHARACTERS_AT_ONCE = 4_000_000;

interface LogState extends LogLines {
  missing?: Log['missing'];
  error?: unknown;
  /** Where to go on, if it stopped because the log is long. */
  restAt?: number;
}

/** Reads a log from a line on, and follows it for as long as it grows. */
export function useLog(target: string): [LogState | null, (fromLine: number, keep: Kept) => void] {
  const [start, setStart] = useState<{ line: number; keep: Kept }>({ line: 1, keep: 'end' });
  const [state, setState] = useState<LogState | null>(null);

  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    let held: LogLines = { first: start.line, lines: [] };

    async function read(fromLine: number, characters: number): Promise<void> {
      const poll = (line: number): void => {
        timer = window.setTimeout(() => read(line, 0), POLL_MS);
      };
      try {
        const page = await call<Log>('GET', target, { query: { fromLine }, signal: stop.signal });
        const total = characters + page.text.length;
        held = withText(held, page.text, start.keep);
        const isFull = start.keep === 'start' && held.lines.length === MOST_LINES;
        const isLong = page.more && total > CHARACTERS_AT_ONCE;
        const restAt = isFull ? held.first + MOST_LINES : isLong ? page.nextLine : undefined;
        setState({ ...held, missing: page.missing, restAt });
        if (!page.more || restAt) return;
        // A short page is the end for now. A long one is likely to have more behind it.
        if (page.text.length > 10_000) await read(page.nextLine, total);
        else poll(page.nextLine);
      } catch (error) {
        if (stop.signal.aborted) return;
        setState({ ...held, error });
        poll(fromLine);
      }
    }

    void read(start.line, 0);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [target, start]);

  return [state, (line, keep) => setStart({ line, keep })];
}
