import { z } from 'zod';
import { durationSpec } from '../schedule/duration.ts';
import { scheduleSpec } from '../schedule/schedule-spec.ts';
import {
  type ActionSpec,
  actionSpec,
  type Complain,
  checkSharding,
  fieldsSet,
  jobReferenceSpec,
  requireOneOf,
} from './action-spec.ts';
import { alertSpec } from './alert-spec.ts';
import { templateFault } from './template.ts';
import { checkSteps, DELIVERY_FIELDS, stepsSpec } from './workflows/step-spec.ts';

/** The name of an app or a job. It stands in URLs and in `app/job` references. */
export const nameSpec = z
  .string()
  .regex(/^[^\p{C}/\\]{1,128}$/u, 'must be 1 to 128 characters, with no slash or control character')
  .refine((name) => name === name.trim() && !/^\.\.?$/.test(name), 'may not be dots, or start or end with a space');

/** A job as users write it. Parsing fills in the defaults. */
export const jobSpec = z
  .strictObject({
    description: z.string().max(2000).default(''),
    owner: z.string().max(255).default(''),
    tags: z.array(z.string().min(1).max(64)).max(32).default([]),
    enabled: z.boolean().default(true).describe('A disabled job has no schedule, and can still be run by hand.'),
    schedule: scheduleSpec.optional(),
    ...actionSpec.shape,
    steps: stepsSpec.optional().describe('Makes the job a workflow.'),
    concurrency: z
      .union([z.int().min(1).max(10_000), z.literal('per-executor')], 'must be 1 to 10000, or "per-executor"')
      .default(1),
    overlap: z.enum(['queue', 'skip', 'replace']).default('queue'),
    queue: z.int().min(0).max(100_000).default(100).describe('How many runs may wait behind another.'),
    misfire: z.enum(['once', 'skip', 'all']).default('once'),
    grace: durationSpec.default('1m'),
    // biome-ignore lint/suspicious/noThenProperty: a public name, and a list is not callable, so `await` ignores it
    then: z.array(jobReferenceSpec).max(100).default([]).describe('Jobs to start on success: job or app/job.'),
    alerts: alertSpec.optional().describe("When to alert, and whom. What is left out follows the app's settings."),
  })
  .superRefine((job, context) => {
    const complain: Complain = (path, message) => context.addIssue({ code: 'custom', path, message });
    requireOneOf(job, ['handler', 'script', 'http', 'steps'], (path, message) => complain(path, `a job ${message}`));
    checkSharding(job, complain);
    const hasCalendar = job.schedule?.calendar !== undefined;
    const fault = job.template === undefined ? null : templateFault(job.template, new Set(), hasCalendar);
    if (fault) complain(['template'], fault);
    if (!job.steps) return;
    for (const field of fieldsSet(job, DELIVERY_FIELDS)) complain([field], 'belongs on the steps of a workflow');
    if (job.concurrency === 'per-executor') complain(['concurrency'], 'must be a number for a workflow');
    checkSteps(job.steps, hasCalendar, (path, message) => complain(['steps', ...path], message));
  });

export type JobSpec = z.output<typeof jobSpec>;

/** The other jobs that a job starts, as `job` or `app/job`, and the field that names each. */
export function jobsStartedBy({ then, steps = {} }: JobSpec): { reference: string; field: string }[] {
  const called = Object.entries(steps).flatMap(([name, { job }]) =>
    job ? [{ reference: job, field: `steps.${name}.job` }] : [],
  );
  return [...called, ...then.map((reference) => ({ reference, field: 'then' }))];
}

/** The job's own script, under the name '', and those of its steps. */
export function scriptsIn(spec: JobSpec): Map<string, NonNullable<ActionSpec['script']>> {
  const actions = [['', spec] as const, ...Object.entries(spec.steps ?? {})];
  return new Map(actions.flatMap(([name, { script }]) => (script ? [[name, script]] : [])));
}
