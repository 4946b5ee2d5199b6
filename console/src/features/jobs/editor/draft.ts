/** Between a job's definition and the values of its form. What the form has no field for passes through untouched. */
import type { JobSpec, ScheduleSpec } from '../../../api/types.ts';

export const ACTIONS = ['handler', 'script', 'http', 'steps'] as const;
/** A workflow has these on its steps. */
const DELIVERY_FIELDS = ['route', 'labels', 'shards', 'items', 'parallel', 'retry'];
export const SCHEDULE_KINDS = ['cron', 'every', 'delay', 'at'] as const;
export type ScheduleKind = (typeof SCHEDULE_KINDS)[number] | 'none';

/** The form keeps what was typed for every kind of action and schedule, and `chosen` says which of them count. */
export type Draft = Partial<JobSpec> & {
  chosen: { action: (typeof ACTIONS)[number] | undefined; schedule: ScheduleKind };
};

export function draftOf(spec: Partial<JobSpec>): Draft {
  const action = ACTIONS.find((kind) => spec[kind] !== undefined);
  const schedule = SCHEDULE_KINDS.find((kind) => spec.schedule?.[kind] !== undefined) ?? 'none';
  return { ...spec, chosen: { action, schedule } };
}

/** An emptied field means its default. */
function filled<Fields extends object>(fields: Fields): Fields {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null && value !== '');
  return Object.fromEntries(given) as Fields;
}

function without<Fields extends object>(fields: Fields, names: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name))) as Fields;
}

export function scheduleIn({ schedule = {}, chosen }: Draft): ScheduleSpec | undefined {
  if (chosen.schedule === 'none') return undefined;
  const others = SCHEDULE_KINDS.filter((kind) => kind !== chosen.schedule);
  const onCalendar = schedule.calendar && chosen.schedule !== 'delay';
  const unused = [...others, ...(onCalendar ? [] : ['calendar', 'dayOff', 'workday', 'unknownYear'])];
  return filled(without(schedule, chosen.schedule === 'every' ? unused : [...unused, 'from']));
}

export function specIn(draft: Draft): Partial<JobSpec> {
  const { chosen, http, retry, labels, route, shards, items } = draft;
  const spec = filled({
    ...draft,
    schedule: scheduleIn(draft),
    http: http && filled(http),
    retry: typeof retry?.times === 'number' ? filled(retry) : undefined,
    labels: labels && Object.keys(labels).length > 0 ? labels : undefined,
    items: items?.length ? items : undefined,
    shards: route === 'broadcast' ? 1 : shards,
  });
  const unused = chosen.action === 'steps' ? DELIVERY_FIELDS : [];
  return without(spec, ['chosen', ...unused, ...ACTIONS.filter((kind) => kind !== chosen.action)]);
}
