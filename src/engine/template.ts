/** Turns a job's or a step's `template` into its parameter. What is filled in is never expanded again. */
import { Problem } from '../problem.ts';
import { Calendar } from '../schedule/calendar/calendar.ts';
import { calendarFields } from '../schedule/calendar/calendar-spec.ts';
import { WorkingDays } from '../schedule/calendar/working-days.ts';
import { renderPlannedTime } from '../schedule/time-template.ts';
import { MAX_PASSED_CHARACTERS, outputOfStep, partOfOutput, readJson, type StepResult } from './workflows/outputs.ts';

const PLACEHOLDER = /\{\{(?!\{)([^{}]{1,500})\}\}/g;
const STEP_FIELD = /^steps\.([^.]+)\.(state|output)((?:\.[^.]+)*)$/;
const MAX_PLACEHOLDERS = 100;
const ANY_CALENDAR = new WorkingDays(new Calendar('', calendarFields.parse({})), 'miss');

export interface TemplateScope {
  readonly runId: number;
  readonly plannedAt: number;
  readonly zone: string;
  readonly workingDays: WorkingDays | null;
  /** The parameter that the run, or for a step its workflow's run, was given. */
  readonly param: string;
  step(name: string): StepResult | undefined;
}

function bad(message: string): Problem {
  return new Problem('invalid', 'invalid-template', message);
}

/** `parsed` keeps each step's output as JSON, since reading a large one is slow. With null, steps are only checked. */
function fill(expression: string, scope: TemplateScope, parsed: Map<string, unknown> | null): string {
  if (expression.startsWith('planned'))
    return renderPlannedTime(expression, scope.plannedAt, scope.zone, scope.workingDays);
  if (expression === 'param') return scope.param;
  if (expression === 'run') return `${scope.runId}`;
  const [, name, field, path = ''] = STEP_FIELD.exec(expression) ?? [];
  if (name === undefined || (field === 'state' && path)) {
    throw bad(`{{${expression}}} is none of planned, param, run, steps.NAME.output and steps.NAME.state`);
  }
  const step = scope.step(name);
  if (!step) throw bad(`{{${expression}}} names no step that is needed before this one`);
  if (field === 'state' || !parsed) return step.state;
  const output = outputOfStep(name, step);
  if (!path) return output ?? '';
  if (!parsed.has(name)) parsed.set(name, readJson(name, output));
  return partOfOutput(name, parsed.get(name), path.slice(1).split('.'));
}

export function renderTemplate(template: string, scope: TemplateScope): string {
  const parsed = new Map<string, unknown>();
  let size = template.length;
  return template.replace(PLACEHOLDER, (_, expression: string) => {
    const value = fill(expression.trim(), scope, parsed);
    size += value.length;
    if (size > MAX_PASSED_CHARACTERS)
      throw bad(`the parameter would be over the limit of ${MAX_PASSED_CHARACTERS} characters`);
    return value;
  });
}

/** Why a template could never be rendered, if so. It may refer to the steps named. */
export function templateFault(
  template: string,
  earlierSteps: ReadonlySet<string>,
  hasCalendar: boolean,
): string | null {
  const step: TemplateScope['step'] = (name) =>
    earlierSteps.has(name) ? { state: 'pending', reason: null, output: null } : undefined;
  const scope = {
    runId: 0,
    plannedAt: Date.UTC(2030, 0),
    zone: 'UTC',
    workingDays: hasCalendar ? ANY_CALENDAR : null,
    param: '',
    step,
  };
  const placeholders = [...template.matchAll(PLACEHOLDER)];
  if (placeholders.length > MAX_PLACEHOLDERS) return `may have at most ${MAX_PLACEHOLDERS} placeholders`;
  try {
    for (const [, expression = ''] of placeholders) fill(expression.trim(), scope, null);
    return template.replace(PLACEHOLDER, '').includes('{{') ? 'has a {{ that no }} closes' : null;
  } catch (error) {
    if (error instanceof Problem) return error.message;
    throw error;
  }
}
