/** Smaller steps, such as a time daemon makes, need no care. */
export const JUMP_MS = 2000;

/** The wall clock, watched against the monotonic one. A jump is announced before any time after it is handed out. */
export class Clock {
  readonly #onJump: (byMs: number) => void;
  #offset = Date.now() - performance.now();
  /** The sum of all jumps. */
  jumpedMs = 0;
  lastJump: { at: number; byMs: number } | null = null;

  constructor(onJump: (byMs: number) => void) {
    this.#onJump = onJump;
  }

  now(): number {
    const before = performance.now();
    const now = Date.now();
    const drift = now - before - this.#offset;
    if (Math.abs(drift) < JUMP_MS / 2) return now;
    // The process may have been stopped between the two readings.
    if (performance.now() - before > 50) return this.now();
    this.#offset += drift;
    if (Math.abs(drift) >= JUMP_MS) {
      const byMs = Math.round(drift);
      this.jumpedMs += byMs;
      this.lastJump = { at: now, byMs };
      this.#onJump(byMs);
    }
    return now;
  }
}
