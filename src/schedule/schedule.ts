import type { Calendars } from './calendar/calendar.ts';

/** The instants at which a job is planned to fire, in epoch milliseconds. Serves both preview and firing. */
export interface Schedule {
  /** The first instant strictly after `after`, or null if there is none. */
  next(after: number): number | null;
  /** How many instants lie in (after, through]. Quick even for years of an every-second schedule. */
  count(after: number, through: number): number;
  /** The latest instant in (after, through], or null if there is none. */
  last(after: number, through: number): number | null;
  /** Under a calendar: whether it has no data to say that this instant should run. */
  isDoubtful?(at: number): boolean;
  /**
   * Set for a fixed-delay schedule, whose next instant is this long after the last run ends.
   * Its `next(after)` is then `after + delayMs`, moved to the start date or null past the end date.
   */
  readonly delayMs: number | null;
  /** A run may be held back by up to this long after its planned instant. */
  readonly jitterMs: number;
}

/** What a schedule takes from its surroundings when it does not say so itself. */
export interface ScheduleDefaults {
  zone: string;
  /** Where an interval with no `from` is anchored: when the schedule was saved. It first fires one period later. */
  anchor: number;
  calendars?: Calendars | undefined;
}

/** The defaults that all the jobs of a server share. */
export type ScheduleSetting = Omit<ScheduleDefaults, 'anchor'>;
