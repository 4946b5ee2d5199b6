/** What the readers of calendar files have in common. */
import { Problem } from '../problem.ts';
import { MAX_DATES, MAX_RANGE_DAYS } from '../schedule/calendar/calendar-spec.ts';
import { dateOf, daysFrom } from '../schedule/calendar/days.ts';

export function unreadable(where: string, why: string): Problem {
  return new Problem('invalid', 'unreadable-calendar', `${where}: ${why}`, 'file');
}

/** Days, and whether each is a working day. */
export class ListedDays {
  readonly days = new Map<number, boolean>();
  /** What was passed over, and why. */
  readonly notes: string[] = [];

  add(where: string, first: number, last: number, working: boolean): void {
    if (last < first || last - first >= MAX_RANGE_DAYS) {
      throw unreadable(where, `${dateOf(first)} to ${dateOf(last)} is not a range of 1 to ${MAX_RANGE_DAYS} days.`);
    }
    for (const day of daysFrom(first, last)) {
      if (this.days.get(day) === !working)
        throw unreadable(where, `${dateOf(day)} is both a day off and a working day.`);
      this.days.set(day, working);
    }
    if (this.days.size > MAX_DATES) throw unreadable(where, `a calendar may list at most ${MAX_DATES} days.`);
  }
}

const WORKING =
  /^(?:调休)?(?:上班|补班|班|工作日?)日?$|^(?:(?:make ?-?up|extra) )?(?:work(?:ing)?[ -]?(?:day)?|business day|added|open)$|^make ?-?up(?: day)?$/;
const OFF =
  /^(?:休|假|放假|休息|休假|休市|非工作|(?:法定)?节?假)日?$|^(?:(?:public|bank) )?holiday$|^(?:(?:day )?off|excluded|closed|rest(?: day)?|non-?working(?: day)?)$/;

/** Whether a word such as 班 or "holiday" means a working day. Undefined for any other text. */
export function meansWorking(word: string): boolean | undefined {
  const plain = word.normalize('NFKC').trim().toLowerCase();
  return WORKING.test(plain) ? true : OFF.test(plain) ? false : undefined;
}

/** Whether a title such as 春节(班), 国庆节 补班 第1天 or "National Day (workday)" marks a working day. */
export function titleMeansWorking(title: string): boolean {
  return (
    /(?<!不)(?:补班|上班)/.test(title) || title.split(/[()（）[\]【】「」:：]| - /).some((part) => meansWorking(part))
  );
}
