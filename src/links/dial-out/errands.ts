import {
  BATCH_LENGTH,
  type Declined,
  type Standing,
  type WireAttempt,
} from '../../../executor/src/dial-out/protocol.ts';
import type { Action, AttemptRef, Delivery, Finding, Peer, Permit, Receipt, StopAnswer } from '../link.ts';
import { resultText } from '../result-text.ts';
import type { Ask, Reply } from './questions.ts';

/** About what one attempt takes in a frame, apart from its texts. */
const ATTEMPT_LENGTH = 100;
const MAX_REFS = 10_000;

const ACCEPTED: Receipt = { kind: 'accepted' };
const WITHHELD: Receipt = { kind: 'unsent', why: 'withheld', message: 'The delivery was withdrawn.' };

const FINDINGS: Record<Standing, Finding> = {
  running: { kind: 'running' },
  reporting: { kind: 'undecided' },
  // The server acknowledged its result, so that is in the store, on its way to the app's owner.
  ended: { kind: 'idle' },
  absent: { kind: 'absent' },
  unknown: { kind: 'idle' },
};

interface Errand<Subject, Outcome> {
  readonly subject: Subject;
  readonly permit: Permit;
  done(outcome: Outcome): void;
}

/** What one turn of the event loop has gathered for one executor. It leaves in as few messages as their size allows. */
export class Errands {
  peer: Peer;
  readonly deliveries: Errand<Delivery, Receipt>[] = [];
  readonly stops: Errand<AttemptRef, StopAnswer>[] = [];
  readonly inspections: Omit<Errand<AttemptRef, Finding>, 'permit'>[] = [];

  constructor(peer: Peer) {
    this.peer = peer;
  }

  /** Deliveries go first, so that a stop or an inspection finds them there. `ask` must write on this same tick. */
  send(ask: Ask): void {
    let message = new RunMessage();
    for (const errand of this.deliveries) {
      if (!errand.permit()) errand.done(WITHHELD);
      else if (message.add(errand) >= BATCH_LENGTH) {
        message.send(ask);
        message = new RunMessage();
      }
    }
    message.send(ask);

    const stops = this.stops.filter(({ permit, done }) => permit() || done('unanswered'));
    askStandings<StopAnswer>(
      ask,
      'stop',
      stops,
      (standing) => (standing === 'running' ? 'told' : 'nothing-there'),
      () => 'unanswered',
    );
    askStandings<Finding>(
      ask,
      'inspect',
      this.inspections,
      (standing) => FINDINGS[standing],
      (why) => ({ kind: 'unreachable', message: why }),
    );
  }
}

function askStandings<Outcome>(
  ask: Ask,
  type: 'stop' | 'inspect',
  errands: readonly Omit<Errand<AttemptRef, Outcome>, 'permit'>[],
  answered: (standing: Standing) => Outcome,
  unanswered: (why: string) => Outcome,
): void {
  for (let from = 0; from < errands.length; from += MAX_REFS) {
    const part = errands.slice(from, from + MAX_REFS);
    ask({ type, attempts: part.map(({ subject }) => [subject.id, subject.sentAt]) }, (reply) => {
      for (const [index, { done }] of part.entries()) {
        done(reply.kind === 'answer' ? answered(reply.standings?.[index] ?? 'unknown') : unanswered(reply.message));
      }
    });
  }
}

class RunMessage {
  readonly #errands: Errand<Delivery, Receipt>[] = [];
  readonly #attempts: WireAttempt[] = [];
  readonly #actions: Action[] = [];
  readonly #actionIndexes = new Map<string | Action, number>();
  #length = 0;

  /** Returns about how long the message now is. */
  add(errand: Errand<Delivery, Receipt>): number {
    const { id, sentAt, runId, jobId, jobName, action, param, plannedAt, number, shard, shards } = errand.subject;
    // `guarded` is not passed on: these executors drop repeats by id, and may rightly run several attempts of one job.
    const alone = errand.subject.precheck === 'idle';
    const index = this.#indexOf(action);
    this.#errands.push(errand);
    const plain = [id, sentAt, runId, jobId, jobName, index, param, plannedAt, number, shard, shards, alone] as const;
    const { traceparent = '' } = errand.subject;
    this.#attempts.push(traceparent ? [...plain, traceparent] : plain);
    this.#length += ATTEMPT_LENGTH + jobName.length + param.length + traceparent.length;
    return this.#length;
  }

  send(ask: Ask): void {
    const errands = this.#errands;
    if (errands.length === 0) return;
    ask({ type: 'run', actions: this.#actions, attempts: this.#attempts }, (reply) => {
      const usual = usualReceipt(reply);
      const declined = reply.kind === 'answer' && reply.declined?.length ? reply.declined : null;
      const exceptions = declined && new Map(declined.map((one) => [one.id, declinedReceipt(one)]));
      for (const { subject, done } of errands) done(exceptions?.get(subject.id) ?? usual);
    });
  }

  #indexOf(action: Action): number {
    const key = action.kind === 'handler' ? action.handler : action;
    let index = this.#actionIndexes.get(key);
    if (index === undefined) {
      index = this.#actions.push(action) - 1;
      this.#actionIndexes.set(key, index);
      this.#length += typeof key === 'string' ? key.length : JSON.stringify(action).length;
    }
    return index;
  }
}

function usualReceipt(reply: Reply): Receipt {
  if (reply.kind === 'answer') return ACCEPTED;
  const { kind, message } = reply;
  return kind === 'unsent' ? { kind, why: 'unreachable', message } : { kind: 'doubtful', message };
}

function declinedReceipt({ why, message: said }: Declined): Receipt {
  const message = resultText(said) ?? 'The executor declined it.';
  return why === 'busy' ? { kind: 'unsent', why, message } : { kind: 'refused', why, message };
}
