import type { Outcome } from '../engine/commands.ts';
import type { Letter } from '../engine/events.ts';
import { Problem } from '../problem.ts';

/** Plain data, since it may travel by mailbox. */
export type Reply = { outcome: Outcome } | { problem: Pick<Problem, 'kind' | 'code' | 'message' | 'field'> };

/** Where the reply to a command from another node goes. */
export interface ReplyTo {
  readonly nodeId: string;
  readonly ticket: number;
}

/** A letter on its way into an app's engine, and then to its commit. */
export interface Envelope {
  readonly letter: Letter;
  /** Set if it is a row of the mailbox, which the commit that applies it deletes. */
  readonly mail?: { readonly id: number; readonly replyTo: ReplyTo | undefined };
  /** On the monotonic clock. A command that has not been applied by then never is. */
  readonly expiresAt?: number;
  /** What the engine said. It counts only once it is committed. */
  reply?: Reply;
  /** It failed on its own, so it is refused instead of being applied again. */
  isPoison?: boolean;
  /** Called once: with the committed reply, or with null if this node will not apply it and it must go on. */
  settle(reply: Reply | null): void;
}

export function refusal({ kind, code, message, field }: Problem): Reply {
  return { problem: { kind, code, message, field } };
}

export function outcomeOf(reply: Reply): Outcome {
  if ('outcome' in reply) return reply.outcome;
  const { kind, code, message, field } = reply.problem;
  throw new Problem(kind, code, message, field);
}

export const NOT_APPLIED = refusal(
  new Problem('unavailable', 'unavailable', 'The change could not be stored in time, and was not made. Try again.'),
);

export const IN_DOUBT = refusal(
  new Problem(
    'unavailable',
    'outcome-unknown',
    'The database did not confirm the change, so it may or may not have been made. Check before trying again.',
  ),
);

export const NOT_STORABLE = refusal(
  new Problem('conflict', 'not-storable', "The change could not be applied or stored. The server's log says why."),
);
