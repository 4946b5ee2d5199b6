import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FinalError } from '../handler.ts';

const REFERENCE = /\{\{\s*secret:([^{}]*)\}\}/g;

/** The values that jobs name as `{{secret:NAME}}`. The server never has them. */
export class Secrets {
  readonly #env: NodeJS.ProcessEnv;
  readonly #folder: string | undefined;

  constructor(env: NodeJS.ProcessEnv, folder?: string) {
    this.#env = env;
    this.#folder = folder;
  }

  /** Files are read on every use, so that a secret can be replaced without a restart. */
  read(name: string): string {
    if (!/^\w[\w-]*$/.test(name)) throw new FinalError(`"${name}" is no secret's name: use letters, digits, _ and -.`);
    const variable = `BELFRY_SECRET_${name.replaceAll('-', '_').toUpperCase()}`;
    const value = this.#env[variable] || this.#readFile(name);
    if (value) return value;
    throw new FinalError(`This agent has no secret "${name}". Set ${variable}, or add that file to --secrets-dir.`);
  }

  #readFile(name: string): string | undefined {
    try {
      return this.#folder && readFileSync(join(this.#folder, name), 'utf8').trim();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }
}

/** The secrets of one run: fills them in, and then hides them in whatever comes back. */
export class SecretUse {
  readonly #secrets: Secrets;
  readonly #spellings = new Set<string>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** The most bytes that one secret can take up in a reply. */
  get longest(): number {
    return Math.max(0, ...[...this.#spellings].map((spelling) => Buffer.byteLength(spelling)));
  }

  /** `quote` keeps a value from being read as the syntax around it. */
  fill(template: string, quote = (value: string): string => value): string {
    return template.replace(REFERENCE, (_reference, name: string) => {
      const value = this.#secrets.read(name.trim());
      for (const spelling of [value, encodeURIComponent(value), inForm(value), inJson(value)])
        this.#spellings.add(spelling);
      return quote(value);
    });
  }

  /** The first `length` characters of the text. A secret that the cut runs through is hidden too. */
  mask(text: string, length = text.length): string {
    if (this.#spellings.size === 0) return text.slice(0, length);
    const longestFirst = [...this.#spellings].sort((a, b) => b.length - a.length);
    const any = new RegExp(
      longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'),
      'gi',
    );
    const cutThrough = [...text.matchAll(any)].find(
      ({ index, 0: found }) => index < length && index + found.length > length,
    );
    return text.slice(0, cutThrough?.index ?? length).replace(any, '***');
  }
}

export function inJson(value: string): string {
  return JSON.stringify(value).slice(1, -1);
}

export function inForm(value: string): string {
  return new URLSearchParams({ '': value }).toString().slice(1);
}
