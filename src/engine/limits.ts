/** The engine's bounds and waits. Durations are milliseconds. docs/running.md says what each means to users. */
export const DEFAULT_LIMITS = {
  /** How long a run waits for an executor before it fails. */
  noExecutorWait: 10 * 60_000,
  /** How long after its last heartbeat an executor is dropped. The .NET executor beats only once a minute. */
  heartbeat: 90_000,
  /** How often a silent attempt is asked about, and a healthy executor checked. */
  silence: 30_000,
  /** How long an idle or unreachable executor has to report. Java holds an undelivered result for 30 s at a time. */
  resultWait: 75_000,
  /** The same for an executor that dials out, which reports as soon as it is connected. */
  dialOutResultWait: 25_000,
  /** How long a killed attempt holds its slot without a result. */
  stopWait: 10 * 60_000,
  /** The most instants of one gap that `misfire: all` runs, and the most that one rerun starts. */
  catchUp: 1000,
  /** Attempts marked as sending per executor. A crash leaves these in doubt, and only evidence can settle them. */
  sendingWithEvidence: 1024,
  sendingWithoutEvidence: 8,
  /** Questions open at once per executor, so that asking never swamps an executor that is merely behind. */
  inquiries: 32,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
