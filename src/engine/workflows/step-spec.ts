import { z } from 'zod';
import { durationSpec } from '../../schedule/duration.ts';
import { actionSpec, type Complain, checkSharding, fieldsSet, jobReferenceSpec, requireOneOf } from '../action-spec.ts';
import { templateFault } from '../template.ts';
import { conditionFault } from './conditions.ts';
import { ancestorsOf, needsOf, sortSteps } from './graph.ts';

export const MAX_STEPS = 200;

export const STEP_KINDS = ['handler', 'script', 'http', 'job', 'wait'] as const;

/** What only an executor's work has a use for. */
export const DELIVERY_FIELDS = ['route', 'labels', 'shards', 'items', 'parallel', 'retry'] as const;

const stepName = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_-]{0,63}$/u, 'must start with a letter, and have up to 64 letters, digits, - and _');

const stepSpec = z.strictObject({
  description: z.string().max(2000).optional(),
  ...actionSpec.shape,
  job: jobReferenceSpec.optional().describe('Runs this job, under its own policies, and waits for it.'),
  wait: z
    .union([z.enum(['approval', 'signal']), durationSpec], 'must be approval, signal, or a duration such as 10m')
    .optional(),
  needs: z.array(stepName).max(MAX_STEPS).default([]).describe('The steps that must end first.'),
  each: stepName.optional().describe('One shard for each item of the list that this step returned.'),
  when: z.enum(['success', 'failure', 'always']).default('success').describe('How the steps it needs must have ended.'),
  if: z.string().min(1).max(2000).optional().describe('A CEL condition, such as steps.check.output.count > 0.'),
});
export type StepSpec = z.output<typeof stepSpec>;

export const stepsSpec = z.record(stepName, stepSpec);

export function checkSteps(steps: Record<string, StepSpec>, hasCalendar: boolean, complain: Complain): void {
  const count = Object.keys(steps).length;
  if (count === 0 || count > MAX_STEPS) {
    complain([], `must have 1 to ${MAX_STEPS} steps`);
    return;
  }
  const sorted = sortSteps(steps);
  if ('cycle' in sorted) {
    complain([], `form a cycle: ${sorted.cycle.join(' → ')}`);
    return;
  }
  const ancestors = ancestorsOf(steps, sorted.order);
  for (const [name, step] of Object.entries(steps)) {
    const here: Complain = (path, message) => complain([name, ...path], message);
    for (const need of needsOf(step)) {
      if (!Object.hasOwn(steps, need)) here([need === step.each ? 'each' : 'needs'], `there is no step ${need}`);
    }
    checkStep(step, ancestors.get(name) ?? new Set(), hasCalendar, here);
  }
}

function checkStep(step: StepSpec, earlier: ReadonlySet<string>, hasCalendar: boolean, complain: Complain): void {
  requireOneOf(step, STEP_KINDS, complain);
  checkSharding(step, complain);
  if (step.job !== undefined || step.wait !== undefined) {
    const unused = step.job === undefined ? (['param', 'template'] as const) : (['timeout'] as const);
    const why = step.job === undefined ? 'means nothing for a wait' : 'belongs on the job that the step names';
    for (const field of fieldsSet(step, [...DELIVERY_FIELDS, ...unused])) complain([field], why);
    if (step.each !== undefined) complain(['each'], 'needs a handler, script or http step');
  }
  if (step.param !== '' && step.template !== undefined) complain(['template'], 'cannot go with param');
  if (step.when === 'failure' && needsOf(step).length === 0)
    complain(['when'], 'needs the steps whose failure it follows');
  const template = step.template === undefined ? null : templateFault(step.template, earlier, hasCalendar);
  if (template) complain(['template'], template);
  const condition = step.if === undefined ? null : conditionFault(step.if, earlier);
  if (condition) complain(['if'], condition);
}
