/** Days from the all-day events of an iCalendar file. Each is a day off unless its title says otherwise. */
import ICAL from 'ical.js';
import { Problem } from '../problem.ts';
import { dayOf } from '../schedule/calendar/days.ts';
import { ListedDays, titleMeansWorking, unreadable } from './listed-days.ts';

type Component = InstanceType<typeof ICAL.Component>;
type Event = InstanceType<typeof ICAL.Event>;
type Time = InstanceType<typeof ICAL.Time>;

/** Bounds the work that repeating events can ask for, on the thread that fires jobs. */
const MOST_OCCURRENCES = 3000;

/** Events that repeat are followed through `years`. */
export function readICalendar(text: string, years: readonly number[] | undefined): ListedDays {
  const listed = new ListedDays();
  const budget = { left: MOST_OCCURRENCES };
  try {
    const parsed = ICAL.parse(linesOf(text).join('\n'));
    for (const calendar of typeof parsed[0] === 'string' ? [parsed] : parsed) {
      const parts = new ICAL.Component(calendar).getAllSubcomponents('vevent');
      const exceptions = new Map<unknown, Component[]>();
      for (const part of parts.filter((each) => each.hasProperty('recurrence-id'))) {
        const uid = part.getFirstPropertyValue('uid');
        exceptions.set(uid, [...(exceptions.get(uid) ?? []), part]);
      }
      for (const part of parts) {
        const own = part.hasProperty('rrule') ? exceptions.get(part.getFirstPropertyValue('uid')) : undefined;
        const event = new ICAL.Event(part, { exceptions: own ?? [] });
        for (const each of occurrencesOf(event, years, budget))
          addEvent(listed, each.item, each.startDate, each.endDate);
      }
    }
  } catch (error) {
    throw error instanceof Problem ? error : unreadable('The iCalendar file', (error as Error).message.slice(0, 200));
  }
  return listed;
}

/** Spaces at the end of a line count only where the next line continues it. */
function linesOf(text: string): string[] {
  const lines = text.trim().split(/\r\n?|\n/);
  return lines.map((line, at) => (/^[ \t]+\S/.test(lines[at + 1] ?? '') ? line : line.trimEnd()));
}

function* occurrencesOf(
  event: Event,
  years: readonly number[] | undefined,
  budget: { left: number },
): Generator<{ item: Event; startDate: Time; endDate: Time }> {
  if (!event.isRecurring()) {
    yield { item: event, startDate: event.startDate, endDate: event.endDate };
    return;
  }
  if (!years) throw unreadable(`Event "${event.summary}"`, 'it repeats, so say which years to import.');
  const rules = event.component.getAllProperties('rrule').map((rule) => rule.getFirstValue() as { freq: string });
  // The library can search without end for a date that a finer rule never reaches.
  if (rules.some(({ freq }) => freq !== 'YEARLY')) {
    throw unreadable(`Event "${event.summary}"`, "only yearly events may repeat. Set the calendar's weekdays instead.");
  }
  const times = event.iterator();
  for (let time = times.next(); time && time.year <= Math.max(...years); time = times.next()) {
    if (--budget.left < 0) throw unreadable('The iCalendar file', `its events repeat over ${MOST_OCCURRENCES} times.`);
    if (years.includes(time.year)) yield event.getOccurrenceDetails(time);
  }
}

function addEvent(listed: ListedDays, event: Event, start: Time, end: Time): void {
  if (String(event.component.getFirstPropertyValue('status')).toUpperCase() === 'CANCELLED') return;
  const title = event.summary ?? '';
  const where = `Event "${title.slice(0, 60)}"`;
  const special = event.component.getFirstPropertyValue('x-apple-special-day');
  const working = special === 'ALTERNATE-WORKDAY' || titleMeansWorking(title);
  const isMidnight = (time: Time): boolean => time.isDate || time.hour + time.minute === 0;
  // Outlook writes a whole day as midnight to midnight, and feeds write a make-up day as office hours.
  if (!isMidnight(start) && !working) {
    listed.notes.push(`${where} does not last all day, and was passed over.`);
    return;
  }
  const [first, last] = [start, end].map((time) => dayOf(time.toString().slice(0, 10))) as [number, number];
  listed.add(where, first, Math.max(first, isMidnight(end) ? last - 1 : last), working);
}
