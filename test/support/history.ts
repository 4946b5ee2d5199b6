/** Every instant that the runs of an every-second job stand for, in order. */
export function instantsIn(runs: { plannedAt: string; count: number }[]) {
  return runs
    .flatMap(({ plannedAt, count }) =>
      secondsBetween(Date.parse(plannedAt), Date.parse(plannedAt) + (count - 1) * 1000),
    )
    .sort((a, b) => a - b);
}

export function secondsBetween(first: number, last: number) {
  return Array.from({ length: (last - first) / 1000 + 1 }, (_, i) => first + i * 1000);
}
