/** Between the steps of a workflow's run and their rows. */
import type { Reason, StepRecord, StepState } from '../engine/records.ts';
import type { Value } from './database.ts';
import type { StepRow } from './tables.ts';

export const STEP_COLUMNS = [
  'run_id',
  'name',
  'state',
  'reason',
  'step_run_id',
  'tries',
  'started_at',
  'ended_at',
  'output',
  'message',
  'detail',
] as const;

export function stepValues(step: StepRecord): Value[] {
  const { runId, name, state, reason, stepRunId, tries, startedAt, endedAt, output, message, detail } = step;
  return [runId, name, state, reason, stepRunId, tries, startedAt, endedAt, output, message, JSON.stringify(detail)];
}

export function stepFromRow(row: StepRow): StepRecord {
  return {
    runId: row.run_id,
    name: row.name,
    state: row.state as StepState,
    reason: row.reason as Reason | null,
    stepRunId: row.step_run_id,
    tries: row.tries,
    startedAt: row.started_at,
    endedAt: row.ended_at,
    output: row.output,
    message: row.message,
    detail: JSON.parse(row.detail),
  };
}
