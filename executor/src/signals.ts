const SIGNALS = ['SIGTERM', 'SIGINT'] as const;
const OURS = Symbol.for('belfry.signal-listener');

/**
 * Calls `stop` on SIGTERM and SIGINT, with `hurry` set from the second signal on. Returns a function that undoes this.
 * Listening takes away Node's default of exiting, so the process exits after the stop unless the application listens too.
 */
export function stopOnSignals(stop: (hurry: boolean) => Promise<void>): () => void {
  let signalled = false;
  const listener = (signal: NodeJS.Signals): void => {
    const alone = process.listeners(signal).every((other) => OURS in other);
    void stop(signalled).then(() => {
      if (alone && process.listenerCount(signal) === 0) process.exit();
    });
    signalled = true;
  };
  Object.defineProperty(listener, OURS, { value: true });
  // First in line, to see the application's `once` listeners before they remove themselves.
  for (const signal of SIGNALS) process.prependListener(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
}
