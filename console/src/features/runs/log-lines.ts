/** The part of a log that the browser holds, which is bounded whatever the log's size. */
export const MOST_LINES = 20_000;
export const LONGEST_LINE = 2000;

export interface LogLines {
  /** The number of the first line held. Lines count from 1. */
  first: number;
  lines: string[];
}

export type Kept = 'start' | 'end';

export function withText({ first, lines }: LogLines, text: string, keep: Kept): LogLines {
  const added = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  const all = lines.concat(
    added.map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line)),
  );
  const dropped = keep === 'end' ? Math.max(0, all.length - MOST_LINES) : 0;
  return { first: first + dropped, lines: all.slice(dropped, dropped + MOST_LINES) };
}
