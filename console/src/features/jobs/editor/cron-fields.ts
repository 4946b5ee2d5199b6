/**
 * The builder's view of a cron expression. The text stays the truth: a field is rewritten only when the user changes
 * it, and what the builder has no control for is left as typed. Whether it is valid is for the server to say.
 */
export const CRON_FIELDS = [
  { name: 'second', min: 0, max: 59 },
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12 },
  { name: 'weekday', min: 1, max: 7 },
] as const;
export type CronField = (typeof CRON_FIELDS)[number];

const DAY = 3;
const WEEKDAY = 5;

export type Mode = 'Any' | 'List' | 'Range' | 'Step' | 'Last' | 'Other';

export interface Choice {
  mode: Mode;
  numbers: number[];
}

/** Null for crontab's five fields, whose weekdays have other numbers, and for whatever else is not six or seven. */
export function fieldsOf(expression: string): string[] | null {
  const fields = expression.trim().split(/\s+/);
  return fields.length === 6 || fields.length === 7 ? fields : null;
}

export function choiceOf(text: string, { name, min }: CronField): Choice {
  const numbers = text.split(/[,/-]/).map((part) => (part === '*' ? min : Number(part)));
  if (text === '*' || text === '?') return { mode: 'Any', numbers: [] };
  if (/^\d+(,\d+)*$/.test(text)) return { mode: 'List', numbers };
  if (/^\d+-\d+$/.test(text)) return { mode: 'Range', numbers };
  if (/^(\d+|\*)\/\d+$/.test(text)) return { mode: 'Step', numbers };
  return { mode: text === 'L' && name === 'day' ? 'Last' : 'Other', numbers: [] };
}

export function firstChoice(mode: Mode, { min, max }: CronField): Choice {
  const numbers: Partial<Record<Mode, number[]>> = { List: [min], Range: [min, max], Step: [min, 2] };
  return { mode, numbers: numbers[mode] ?? [] };
}

function textOf({ mode, numbers }: Choice): string {
  if (mode === 'Last') return 'L';
  if (numbers.length === 0) return '*';
  return mode === 'List' ? numbers.toSorted((a, b) => a - b).join(',') : numbers.join(mode === 'Range' ? '-' : '/');
}

/** Quartz takes days of the month or weekdays, with `?` for the other. */
export function withChoice(fields: string[], index: number, choice: Choice): string {
  const changed = fields.with(index, textOf(choice));
  if (index === DAY || index === WEEKDAY) {
    const other = index === DAY ? WEEKDAY : DAY;
    if (changed[index] !== '*') changed[other] = '?';
    else if (changed[other] !== '?') changed[index] = '?';
  }
  return changed.join(' ');
}
