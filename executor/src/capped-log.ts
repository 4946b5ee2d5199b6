/** Sizes are in UTF-16 code units. */
export interface LogCap {
  readonly start: number;
  readonly end: number;
}

export const DEFAULT_LOG_CAP: LogCap = { start: 1024 * 1024, end: 256 * 1024 };
/** Longer lines are wrapped. */
export const MAX_LINE_LENGTH = 8 * 1024;
const CHUNK_LENGTH = 16 * 1024;
/** Each chunk becomes a row, so a trickle of short lines counts for more than its text. */
const CHUNK_OVERHEAD = 64;

/** Whole lines, each ending in a line feed, of which the first is number `line`, counting from 1. */
export interface Chunk {
  readonly line: number;
  readonly text: string;
}

/** The lines from `from` through `through` are no longer part of the log, even if they were handed out before. */
export interface Gap {
  readonly from: number;
  readonly through: number;
}

/** The log of one attempt. However much is written, it holds no more than its start and a moving window at its end. */
export class CappedLog {
  readonly #cap: LogCap;
  #lines = 0;
  #open: string[] = [];
  #openLength = 0;
  #start: Chunk[] = [];
  #startLength = 0;
  readonly #end: Chunk[] = [];
  #endLength = 0;
  /** How many chunks at the back of `#end` have not been taken. */
  #endUntaken = 0;
  #gap: Gap | null = null;
  #gapTaken = true;

  constructor(cap: LogCap) {
    this.#cap = cap;
  }

  /** Adds one or more lines. The last needs no line break. */
  write(text: string): void {
    for (const line of text.split(/\r?\n/)) {
      let from = 0;
      do {
        const to = wrapAt(line, from);
        this.#add(line.slice(from, to));
        from = to;
      } while (from < line.length);
    }
  }

  /** What is new in the start of the log, which never changes once taken. */
  takeStart(): Chunk[] {
    this.#seal();
    return this.#start.splice(0);
  }

  /** What is new in the end of the log, and the gap before it if that has grown. */
  takeEnd(): { chunks: Chunk[]; gap: Gap | null } {
    this.#seal();
    const chunks = this.#end.slice(Math.max(0, this.#end.length - this.#endUntaken));
    const gap = this.#gapTaken ? null : this.#gap;
    this.#endUntaken = 0;
    this.#gapTaken = true;
    return { chunks, gap };
  }

  /** All that is new, as text. For a log that is complete. */
  takeText(): string {
    const start = textOf(this.takeStart());
    const { chunks, gap } = this.takeEnd();
    return start + (gap ? describeGap(gap) : '') + textOf(chunks);
  }

  #add(line: string): void {
    this.#open.push(line);
    this.#openLength += line.length + 1;
    if (this.#openLength >= CHUNK_LENGTH) this.#seal();
  }

  #seal(): void {
    if (this.#open.length === 0) return;
    const line = this.#lines + 1;
    this.#lines += this.#open.length;
    // Joining copies the lines, which would otherwise keep alive the larger strings that they were cut from.
    this.#open.push('');
    const chunk = { line, text: this.#open.join('\n') };
    this.#open = [];
    this.#openLength = 0;

    if (this.#startLength < this.#cap.start) {
      this.#start.push(chunk);
      this.#startLength += weigh(chunk);
      return;
    }
    this.#end.push(chunk);
    this.#endLength += weigh(chunk);
    this.#endUntaken++;
    while (this.#endLength - weigh(this.#end[0] as Chunk) >= this.#cap.end && this.#end.length > 1) {
      const dropped = this.#end.shift() as Chunk;
      this.#endLength -= weigh(dropped);
      this.#gap = { from: this.#gap?.from ?? dropped.line, through: (this.#end[0] as Chunk).line - 1 };
      this.#gapTaken = false;
    }
  }
}

export function textOf(chunks: readonly Chunk[]): string {
  return chunks.map((chunk) => chunk.text).join('');
}

function weigh(chunk: Chunk): number {
  return chunk.text.length + CHUNK_OVERHEAD;
}

/** Where the piece of a line that begins at `from` ends: never inside a surrogate pair. */
export function wrapAt(line: string, from: number): number {
  const to = from + MAX_LINE_LENGTH;
  if (to >= line.length) return line.length;
  return (line.codePointAt(to - 1) as number) > 0xffff ? to - 1 : to;
}

/** The line that stands in for a gap. */
export function describeGap({ from, through }: Gap): string {
  return `[${through - from + 1} lines are left out here, because the log is over its size limit]\n`;
}
