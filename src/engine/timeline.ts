interface Moment<Item> {
  readonly at: number;
  readonly items: Item[];
  taken: number;
}

/**
 * Items ordered by time, and by arrival within one instant. Thousands of jobs share an instant, so the heap holds
 * instants. Takers ignore items that no longer apply.
 */
export class Timeline<Item> {
  readonly #heap: Moment<Item>[] = [];
  readonly #moments = new Map<number, Moment<Item>>();

  /** The earliest instant, or Infinity. */
  get firstAt(): number {
    return this.#heap[0]?.at ?? Infinity;
  }

  add(at: number, item: Item): void {
    const known = this.#moments.get(at);
    if (known) {
      known.items.push(item);
      return;
    }
    const moment = { at, items: [item], taken: 0 };
    this.#moments.set(at, moment);
    let place = this.#heap.length;
    for (let parent = this.#heap[(place - 1) >> 1]; parent && parent.at > at; parent = this.#heap[(place - 1) >> 1]) {
      this.#heap[place] = parent;
      place = (place - 1) >> 1;
    }
    this.#heap[place] = moment;
  }

  takeDue(now: number): Item | undefined {
    const first = this.#heap[0];
    if (!first || first.at > now) return undefined;
    const item = first.items[first.taken++];
    if (first.taken === first.items.length) this.#dropFirst(first);
    return item;
  }

  /** Frees the memory of later items that no longer apply. */
  dropAfter(after: number, isStale: (item: Item) => boolean): void {
    const moments = [...this.#moments.values()];
    this.#moments.clear();
    this.#heap.length = 0;
    for (const { at, items, taken } of moments) {
      for (const item of items.slice(taken)) if (at <= after || !isStale(item)) this.add(at, item);
    }
  }

  #dropFirst(first: Moment<Item>): void {
    const heap = this.#heap;
    this.#moments.delete(first.at);
    const last = heap.pop();
    if (!last || last === first) return;
    let place = 0;
    for (;;) {
      const left = 2 * place + 1;
      const earlier = (heap[left + 1]?.at ?? Infinity) < (heap[left]?.at ?? Infinity) ? left + 1 : left;
      const child = heap[earlier];
      if (!child || child.at >= last.at) break;
      heap[place] = child;
      place = earlier;
    }
    heap[place] = last;
  }
}
