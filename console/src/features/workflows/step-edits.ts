/** Steps as they are typed, which may be incomplete, and the changes that the graph makes to them. */
import type { JobSpec, Step } from '../../api/types.ts';
import { STEP_KINDS } from './texts.ts';

export type DraftStep = Partial<NonNullable<JobSpec['steps']>[string]>;
export type DraftSteps = Record<string, DraftStep>;

const DEFAULTS: Record<string, unknown> = {
  param: '',
  route: 'round-robin',
  shards: 1,
  logs: 'failures',
  when: 'success',
};

export const BLANK_ACTIONS: { [Kind in Step['kind']]: DraftStep[Kind] } = {
  handler: '',
  script: { language: 'shell', source: '' },
  http: { method: 'GET', url: 'https://' },
  job: '',
  wait: 'approval',
};

function mapSteps(steps: DraftSteps, change: (step: DraftStep) => DraftStep): DraftSteps {
  return Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, change(step)]));
}

/** Without what the server would fill in anyway. */
export function tidied(steps: DraftSteps): DraftSteps {
  const says = ([field, value]: [string, unknown]): boolean =>
    value !== DEFAULTS[field] && value !== undefined && !(field === 'needs' && (value as unknown[])?.length === 0);
  return mapSteps(steps, (step) => Object.fromEntries(Object.entries(step).filter(says)));
}

export function isSteps(value: unknown): value is DraftSteps {
  const isMapping = (each: unknown): each is object => (each as object | null)?.constructor === Object;
  return isMapping(value) && Object.values(value).every(isMapping);
}

export function kindOf(step: DraftStep): Step['kind'] {
  return (Object.keys(STEP_KINDS) as Step['kind'][]).find((kind) => step[kind] !== undefined) ?? 'handler';
}

export function statedNeeds({ needs }: DraftStep): string[] {
  return Array.isArray(needs) ? needs.map(String) : [];
}

export function withStep(steps: DraftSteps, name: string, change: DraftStep): DraftSteps {
  return { ...steps, [name]: { ...steps[name], ...change } };
}

export function freeName(steps: DraftSteps): string {
  let number = 1;
  while (`step${number}` in steps) number++;
  return `step${number}`;
}

/** Renames a step or, with no new name, removes it. Those that need it follow. */
export function withName(steps: DraftSteps, name: string, to: string | undefined): DraftSteps {
  const kept = Object.entries(steps).flatMap(([each, step]) =>
    each !== name ? [[each, step]] : to ? [[to, step]] : [],
  );
  return mapSteps(Object.fromEntries(kept), (step) => ({
    ...step,
    needs: statedNeeds(step).flatMap((need) => (need === name ? (to ?? []) : need)),
    each: step.each === name ? to : step.each,
  }));
}
