/**
 * Removes each link that closes a cycle, and gives the paths of those cycles, ending where they began.
 * It keeps its own stack, since a chain may be as long as there are jobs.
 */
export function breakCycles<Job>(jobs: Iterable<Job>, childrenOf: (job: Job) => Set<Job>): Job[][] {
  const cycles: Job[][] = [];
  const done = new Set<Job>();
  const placeOnPath = new Map<Job, number>();
  const path: { job: Job; children: Iterator<Job> }[] = [];
  const enter = (job: Job): void => {
    placeOnPath.set(job, path.length);
    path.push({ job, children: childrenOf(job).values() });
  };
  for (const root of jobs) {
    if (!done.has(root)) enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const { done: exhausted, value: child } = top.children.next();
      const place = placeOnPath.get(child);
      if (exhausted) {
        done.add(top.job);
        placeOnPath.delete(top.job);
        path.pop();
      } else if (place !== undefined) {
        childrenOf(top.job).delete(child);
        cycles.push([...path.slice(Math.max(place, path.length - LONGEST_SHOWN)).map(({ job }) => job), child]);
      } else if (!done.has(child)) enter(child);
    }
  }
  return cycles;
}

/** Of a longer cycle, only the end is given. */
const LONGEST_SHOWN = 50;
