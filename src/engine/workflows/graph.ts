/** The order of a workflow's steps. */

export interface Linked {
  readonly needs: readonly string[];
  readonly each?: string | undefined;
}

type Graph = Readonly<Record<string, Linked>>;

/** A step needs the one whose list it fans out over, whether it says so or not. */
export function needsOf({ needs, each }: Linked): string[] {
  return [...new Set(each === undefined ? needs : [...needs, each])];
}

/** The steps, each after all that it needs, or else a path that goes round in a circle. Unknown names are passed over. */
export function sortSteps(steps: Graph): { order: string[] } | { cycle: string[] } {
  const order = new Set<string>();
  function visit(name: string, path: string[]): string[] | undefined {
    if (path.includes(name)) return [name, ...path.slice(path.indexOf(name)).reverse()];
    const step = Object.hasOwn(steps, name) ? steps[name] : undefined;
    if (!step || order.has(name)) return undefined;
    for (const need of needsOf(step)) {
      const cycle = visit(need, [...path, name]);
      if (cycle) return cycle;
    }
    order.add(name);
    return undefined;
  }
  for (const name of Object.keys(steps)) {
    const cycle = visit(name, []);
    if (cycle) return { cycle };
  }
  return { order: [...order] };
}

/** For each step, all those that end before it starts. `order` comes from `sortSteps`. */
export function ancestorsOf(steps: Graph, order: readonly string[]): Map<string, Set<string>> {
  const ancestors = new Map<string, Set<string>>();
  for (const name of order) {
    const needs = needsOf(steps[name] ?? { needs: [] });
    ancestors.set(name, new Set(needs.flatMap((need) => [need, ...(ancestors.get(need) ?? [])])));
  }
  return ancestors;
}
