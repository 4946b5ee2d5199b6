/** What kind of trouble it is, which decides the HTTP status and whether trying again can help. */
export type ProblemKind =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not-found' | 'conflict' | 'too-large' | 'throttled' | 'unavailable';

/** An error meant for a user: a stable `code` for programs, and a message that names the cause. */
export class Problem extends Error {
  readonly kind: ProblemKind;
  readonly code: string;
  /** The input at fault, as a dotted path such as `schedule.cron`. */
  readonly field: string | undefined;

  constructor(kind: ProblemKind, code: string, message: string, field?: string) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.field = field;
  }
}
