import dayjs from 'dayjs';
import type { ReactNode } from 'react';
import type { CalendarAnswer } from '../../api/types.ts';
import { usePreferences } from '../../shared/preferences.tsx';
import { DAY_KINDS, datesIn, kindsOf, WEEK, weekdayOf } from './day-kinds.ts';
import { useTexts } from './texts.ts';
import './calendars.css';

/** The names of the days from Monday on. */
export function useWeekdayNames(weekday: 'narrow' | 'short'): string[] {
  const format = new Intl.DateTimeFormat(usePreferences().language, { weekday });
  return WEEK.map((_, day) => format.format(new Date(2024, 0, 1 + day)));
}

interface YearViewProps {
  calendar: CalendarAnswer;
  year: number;
  onFlip?(date: string): void;
}

export function YearView({ calendar, year, onFlip }: YearViewProps): ReactNode {
  const t = useTexts();
  const weekdays = useWeekdayNames('narrow');
  const monthName = new Intl.DateTimeFormat(usePreferences().language, { month: 'long' });
  const kindOf = kindsOf(calendar);
  const months = Array.from({ length: 12 }, (_, month) => dayjs(new Date(year, month, 1)));
  return (
    <div className="stack">
      <div className="legend">
        {DAY_KINDS.map((kind) => (
          <span key={kind}>
            <i className={`day-sample day-${kind}`} />
            {t(kind)}
          </span>
        ))}
        {onFlip && <span>{t('clickHint')}</span>}
      </div>
      <div className="year">
        {months.map((first) => (
          <div key={first.month()} className="month">
            <h3>{monthName.format(first.toDate())}</h3>
            {WEEK.map((day, place) => (
              <small key={day} className="quiet">
                {weekdays[place]}
              </small>
            ))}
            {datesIn(`${first.format('YYYY-MM-DD')}..${first.endOf('month').format('YYYY-MM-DD')}`).map((date) => (
              <button
                key={date}
                type="button"
                className={`day-${kindOf(date)}`}
                style={{ gridColumn: weekdayOf(date) + 1 }}
                aria-label={`${date} ${t(kindOf(date))}`}
                disabled={!onFlip}
                onClick={() => onFlip?.(date)}
              >
                {Number(date.slice(8))}
              </button>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
