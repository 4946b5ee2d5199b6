import { Fragment, type ReactNode } from 'react';
import type { Load } from '../../api/types.ts';
import { useClock } from '../../shared/time.tsx';
import { useTexts } from './texts.ts';

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

/** A row for each day and a cell for each hour, darker where more ran. */
export function WeekMap({ quarters }: { quarters: Load['quarters'] }): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const days = new Map<string, { at: string; hours: number[] }>();
  for (const { at, succeeded, failures } of quarters) {
    const [date = '', hour] = clock.full(at).split(/[ :]/);
    const day = days.get(date) ?? { at, hours: [] };
    day.hours[Number(hour)] = (day.hours[Number(hour)] ?? 0) + succeeded + failures;
    days.set(date, day);
  }
  const week = [...days].slice(-7);
  const highest = Math.max(1, ...week.flatMap(([, day]) => day.hours.flat()));
  // By the square root, so that one burst does not turn the rest of the week blank.
  const shade = (runs: number): string =>
    `color-mix(in srgb, var(--busy) ${100 * Math.sqrt(runs / highest)}%, var(--ground))`;

  return (
    <div className="week-map" role="img" aria-label={t('week')}>
      {week.map(([date, { at, hours }]) => (
        <Fragment key={date}>
          <span>{clock.weekday(at)}</span>
          {HOURS.map((hour) => {
            const count = hours[hour];
            if (count === undefined) return <i key={hour} />;
            return (
              <i
                key={hour}
                title={`${date} ${hour}:00 · ${t('runs', { count })}`}
                style={{ background: shade(count) }}
              />
            );
          })}
        </Fragment>
      ))}
      <span />
      {[0, 6, 12, 18].map((hour) => (
        <span key={hour} className="week-hour">
          {hour}:00
        </span>
      ))}
    </div>
  );
}
