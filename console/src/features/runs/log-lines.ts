import type { Log } from '../../api/types.ts';

/** The part of a log that the browser holds, which is bounded whatever the log's size. */
export const MOST_LINES = 20_000;
const LONGEST_LINE = 2000;

export interface LogLine {
  /** From 1. The numbers jump where the middle of a long log was left out. */
  number: number;
  text: string;
}

export type Kept = 'start' | 'end';

export function withPage(lines: LogLine[], { text, firstLine }: Log, keep: Kept): LogLine[] {
  if (text === '') return lines;
  const added = text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line, index) => ({
      number: firstLine + index,
      text: line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line,
    }));
  const all = lines.concat(added);
  return keep === 'end' ? all.slice(-MOST_LINES) : all.slice(0, MOST_LINES);
}
