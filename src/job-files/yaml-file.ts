import { readFileSync } from 'node:fs';
import { type Document, LineCounter, parseAllDocuments } from 'yaml';
import { Problem } from '../problem.ts';

/** As much as the server takes in one call. */
const MAX_BYTES = 32 * 1024 * 1024;
export const STANDARD_INPUT = '-';

export function badFile(message: string): Problem {
  return new Problem('invalid', 'invalid-file', message);
}

/** The same text whether or not it was saved on Windows. */
export function readText(path: string): string {
  const bytes = readFileSync(path === STANDARD_INPUT ? 0 : path);
  if (bytes.length > MAX_BYTES) throw badFile(`${path}: is over the limit of ${MAX_BYTES} bytes`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw badFile(`${path}: is not UTF-8. Save it again as UTF-8.`);
  }
}

/** A parsed file in which every scalar is text, so that 007 and no stay as they were written. */
export class YamlFile {
  readonly path: string;
  readonly documents: Document.Parsed[];
  readonly #lines = new LineCounter();

  /** Throws a `Problem` that names the line, if it is not YAML. */
  constructor(path: string, text = readText(path)) {
    this.path = path;
    // Repeated keys are found later: the library would compare every key with every other.
    const options = { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter: this.#lines };
    this.documents = parseAllDocuments(text, { ...options, customTags: ['null'] });
    const [error] = this.documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
    if (!error) return;
    const line = text.split('\n')[this.#lines.linePos(error.pos[0]).line - 1] ?? '';
    const [, field, value = ''] = /^\s*([^\s:#]+):\s+(.*)/.exec(line) ?? [];
    const said = [this.placeOf(error.pos[0]), field, error.message].filter(Boolean).join(': ');
    throw badFile(`${said}.${adviceOn(line, value)}`);
  }

  /** As file:line. */
  placeOf(offset: number): string {
    return `${this.path}:${this.#lines.linePos(offset).line}`;
  }
}

function adviceOn(line: string, value: string): string {
  if (line.startsWith('```')) return ' Remove the Markdown fence.';
  if (/^\s*[^\s:]*：|^ *([^\s:]+:)?[\u3000\u00a0]/.test(line)) {
    return ' The line has a full-width colon, or a full-width or no-break space: use ASCII ones.';
  }
  return /^[*@%`!{[]|: |\{\{|\* \*/.test(value) ? ' If the value is text, put it in quotes.' : '';
}
