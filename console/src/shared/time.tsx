import dayjs, { type Dayjs } from 'dayjs';
import timezone from 'dayjs/plugin/timezone';
import utc from 'dayjs/plugin/utc';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { LIVE_MS } from '../api/queries.ts';
import { type Language, usePreferences } from './preferences.tsx';

dayjs.extend(utc);
dayjs.extend(timezone);

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

type Instant = string | number;

const UNITS = [
  { ms: DAY, unit: 'day', en: 'd', 'zh-CN': ' 天' },
  { ms: HOUR, unit: 'hour', en: 'h', 'zh-CN': ' 小时' },
  { ms: MINUTE, unit: 'minute', en: 'm', 'zh-CN': ' 分' },
  { ms: 1000, unit: 'second', en: 's', 'zh-CN': ' 秒' },
] as const;

export interface Clock {
  /** 2027-01-31 02:00:00 */
  full(at: Instant): string;
  /** 02:00 */
  hourAndMinute(at: Instant): string;
  weekday(at: Instant): string;
  relative(at: Instant, now: number): string;
  duration(ms: number): string;
  /** Date pickers know only the browser's zone, so they are given the same wall time in that. */
  toPicker(at: Instant): Dayjs;
  fromPicker(wall: Dayjs): string;
}

function clockOf(language: Language, timeZone: string): Clock {
  // Swedish writes dates as ISO 8601 does.
  const wall = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  const weekday = new Intl.DateTimeFormat(language, { timeZone, weekday: 'short' });
  const relative = new Intl.RelativeTimeFormat(language, { style: 'narrow' });
  const present = new Intl.RelativeTimeFormat(language, { numeric: 'auto' }).format(0, 'second');
  const full = (at: Instant): string => wall.format(new Date(at));
  return {
    full,
    hourAndMinute: (at) => full(at).slice(11, 16),
    weekday: (at) => weekday.format(new Date(at)),
    relative(at, now) {
      const ahead = new Date(at).getTime() - now;
      // A next fire lies in the past until the next poll.
      if (ahead > -LIVE_MS - 1000 && ahead < 500) return present;
      const { ms, unit } = UNITS.find((each) => Math.abs(ahead) >= each.ms) ?? UNITS[3];
      return relative.format(Math.round(ahead / ms), unit);
    },
    duration(ms) {
      if (ms < 1000) return `${Math.max(0, Math.round(ms))}${language === 'en' ? 'ms' : ' 毫秒'}`;
      const index = UNITS.findIndex((each) => ms >= each.ms);
      const [large = UNITS[3], small] = UNITS.slice(index);
      if (!small) return `${Number((ms / 1000).toFixed(1))}${large[language]}`;
      const rest = Math.floor((ms % large.ms) / small.ms);
      return `${Math.floor(ms / large.ms)}${large[language]}${rest > 0 ? ` ${rest}${small[language]}` : ''}`;
    },
    toPicker: (at) => dayjs(full(at)),
    fromPicker: (picked) => dayjs.tz(picked.format('YYYY-MM-DD HH:mm:ss'), timeZone).toISOString(),
  };
}

const clocks = new Map<string, Clock>();

/** Writes times in the user's language and display zone, or in another zone. */
export function useClock(otherZone?: string): Clock {
  const { language, zone } = usePreferences();
  const key = `${language} ${otherZone ?? zone}`;
  // Formats are slow to make, and every cell of a table asks for them.
  if (!clocks.has(key)) clocks.set(key, clockOf(language, otherZone ?? zone));
  return clocks.get(key) as Clock;
}

export function useNow(everyMs = 1000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function useZoneOptions(): { value: string }[] {
  return useMemo(() => [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((value) => ({ value })), []);
}

export function Time({ at }: { at: string | null }): ReactNode {
  const clock = useClock();
  return at ? <time dateTime={at}>{clock.full(at)}</time> : <span className="quiet">–</span>;
}

export function Ago({ at }: { at: string }): ReactNode {
  const clock = useClock();
  return (
    <time dateTime={at} title={clock.full(at)}>
      {clock.relative(at, useNow())}
    </time>
  );
}

/** Goes on counting while there is no end. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }): ReactNode {
  const clock = useClock();
  const now = useNow(to || !from ? HOUR : 1000);
  if (!from) return <span className="quiet">–</span>;
  return <span className="number">{clock.duration((to ? Date.parse(to) : now) - Date.parse(from))}</span>;
}
