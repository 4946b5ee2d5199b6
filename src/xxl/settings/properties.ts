import { Problem } from '../../problem.ts';

export interface Property {
  /** As it was written. */
  readonly key: string;
  readonly value: string;
  /** Such as `PARAMS`, or the path of a file. */
  readonly source: string;
}

const PLACEHOLDER = /\$\{([^${}:]+)(?::((?:[^{}]|\{[^{}]*\})*))?\}/g;
const MAX_DEPTH = 8;
const MAX_LENGTH = 64 * 1024;

/** Spring takes `xxl.job.accessToken`, `xxl.job.access-token` and `XXL_JOB_ACCESSTOKEN` for one key. */
export const fold = (key: string): string => key.toLowerCase().replace(/[\s._-]/g, '');

export const nameOf = ({ key, source }: Omit<Property, 'value'>): string => `${key} in ${source}`;

/** No message quotes a value, since it may be a password. */
export function badProperty(property: Omit<Property, 'value'>, fault: string): Problem {
  return new Problem('invalid', 'invalid-setting', `${nameOf(property)}: ${fault}`);
}

/** Spring's settings from all sources. It remembers which were asked for, so that the rest can be named. */
export class Properties {
  readonly #byKey = new Map<string, Property>();
  readonly #asked = new Set<string>();
  readonly #env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /** Adds a source that yields to all those added before. Within it, the last of a key wins. */
  addBelow(properties: readonly Property[]): void {
    for (const property of properties.toReversed()) {
      if (!this.#byKey.has(fold(property.key))) this.#byKey.set(fold(property.key), property);
    }
  }

  /** The value exactly, with its `${NAME:default}` placeholders filled in. */
  exact(key: string): Property | undefined {
    this.#asked.add(fold(key));
    const property = this.#byKey.get(fold(key));
    if (!property) return undefined;
    const value = this.#fill(property.value, property, 0);
    if (/^ENC\(.+\)\s*$/.test(value)) throw badProperty(property, 'is encrypted by Jasypt, which Belfry cannot read');
    if (value.includes('\uFFFD')) throw badProperty(property, 'is not UTF-8');
    return { ...property, value };
  }

  /** The value without space around it. An empty one counts as absent. */
  get(key: string): Property | undefined {
    const property = this.exact(key);
    return property?.value.trim() ? { ...property, value: property.value.trim() } : undefined;
  }

  unasked(): string[] {
    return [...this.#byKey].flatMap(([folded, { key }]) => (this.#asked.has(folded) ? [] : key)).sort();
  }

  #fill(text: string, property: Property, depth: number): string {
    let length = text.length;
    return text.replace(PLACEHOLDER, (_, name: string, fallback: string | undefined) => {
      this.#asked.add(fold(name));
      const variable = this.#env[name] ?? this.#env[name.toUpperCase().replace(/[.-]/g, '_')];
      const value = this.#byKey.get(fold(name))?.value ?? variable ?? fallback;
      if (value === undefined) throw badProperty(property, 'has a placeholder that nothing sets');
      if (depth === MAX_DEPTH) throw badProperty(property, `has placeholders in a loop, or over ${MAX_DEPTH} deep`);
      const filled = this.#fill(value, property, depth + 1);
      length += filled.length;
      if (length > MAX_LENGTH) throw badProperty(property, `is over ${MAX_LENGTH} characters`);
      return filled;
    });
  }
}
