/** Cancelling runs and stopping their attempts. */
import type { StopAnswer } from '../links/link.ts';
import { abandon } from './attempts.ts';
import { markUnreachable } from './executors.ts';
import type { Reason } from './records.ts';
import { dropPending, endRun } from './runs.ts';
import { freeSlot } from './slots.ts';
import type { App } from './state/app.ts';
import type { Attempt, Run } from './state/run.ts';

const RETELL_MS = 1000;

export function cancelRun(app: App, run: Run, reason: Reason): void {
  if (run.detail?.cancel) return;
  if (!run.hasBegun) {
    endRun(app, run, reason === 'requested' || reason === 'workflow-cancelled' ? 'cancelled' : 'skipped', reason);
    return;
  }
  run.note({ cancel: reason });
  app.saveRun(run);
  // A workflow cancels its steps as it advances.
  if (run.flow) app.stir(run.job);
  if (run.pending.length > 0) {
    run.cutShort = true;
    dropPending(app, run);
  }
  for (const { attempt } of run.shards ?? []) {
    if (attempt?.state === 'sending' || attempt?.state === 'running') stopAttempt(app, attempt, reason);
  }
}

export function stopAttempt(app: App, attempt: Attempt, reason: Reason): void {
  attempt.state = 'stopping';
  attempt.reason = reason;
  app.saveAttempt(attempt, attempt.of.run);
  if (attempt.awaited) {
    // Its slot may belong to the next run by now, which a kill would hit.
    abandon(app, attempt, 'The executor was already idle and had not reported a result.');
    return;
  }
  attempt.giveUpAt = Math.min(attempt.giveUpAt, app.now + app.env.limits.stopWait);
  attempt.checkAt = app.now;
  // A kill that overtook its delivery would miss, so it waits for any call under way.
  if (attempt.call === null) tellToStop(app, attempt);
}

export function tellToStop(app: App, attempt: Attempt): void {
  attempt.call = 'stop';
  app.output.effects.push({ kind: 'stop', to: attempt.on.contact, attempt: attempt.ref });
}

export function takeStopAnswer(app: App, attemptId: number, answer: StopAnswer): void {
  const ended = app.killsInFlight.get(attemptId);
  const attempt = ended ?? app.attempts.get(attemptId);
  if (!attempt) return;
  // A kill that was not answered may land yet, so nothing more goes there until the executor answers again.
  if (answer === 'unanswered' && attempt.kills > 0) markUnreachable(app, attempt.on, 'It did not answer a kill.');
  if (ended) {
    app.killsInFlight.delete(attemptId);
    freeSlot(app, ended);
    return;
  }
  if (attempt.call !== 'stop') return;
  attempt.call = null;
  attempt.checkAt = app.now + RETELL_MS;
  attempt.told = true;
  if (answer === 'nothing-there' && attempt.kills === 1) attempt.kills = 0;
}
