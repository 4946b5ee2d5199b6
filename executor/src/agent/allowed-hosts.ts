interface Rule {
  /** As a parsed URL spells it. With `below`, it has a leading dot. */
  readonly host: string;
  readonly below: boolean;
  /** A number, `*`, or nothing for the scheme's own port. */
  readonly port: string | undefined;
}

const RULE = /^(\*\.)?(\[[\da-f:.]+\]|[^\s/\\:*@?#[\]]+)(?::(\*|\d{1,5}))?$/i;
const OWN_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

/** Where HTTP jobs may go: `example.com`, `example.com:8080`, `example.com:*` or `*.example.com`. */
export class AllowedHosts {
  readonly #rules: Rule[];

  constructor(patterns: readonly string[]) {
    this.#rules = patterns.map((pattern) => {
      const [, star, name, port] = RULE.exec(pattern) ?? [];
      if (name === undefined || !URL.canParse(`http://${name}`)) {
        throw new Error(`"${pattern}" is not a host such as example.com, example.com:8080 or *.example.com.`);
      }
      return { host: (star ? '.' : '') + new URL(`http://${name}`).hostname, below: star !== undefined, port };
    });
  }

  get isEmpty(): boolean {
    return this.#rules.length === 0;
  }

  allows(url: URL): boolean {
    const ownPort = OWN_PORTS[url.protocol];
    if (ownPort === undefined) return false;
    return this.#rules.some(
      ({ host, below, port = ownPort }) =>
        (below ? url.hostname.endsWith(host) : url.hostname === host) &&
        (port === '*' || port === (url.port || ownPort)),
    );
  }
}
