import type { Dayjs } from 'dayjs';
import { useCommonTexts } from './texts.ts';

/** The usual ranges of whole days, for a date picker. */
export function useDayRanges(now: Dayjs): { label: string; value: [Dayjs, Dayjs] }[] {
  const c = useCommonTexts();
  const lastMonth = now.subtract(1, 'month');
  const ranges = [
    ['today', now, now],
    ['yesterday', now.subtract(1, 'day'), now.subtract(1, 'day')],
    ['pastWeek', now.subtract(6, 'day'), now],
    ['pastMonth', now.subtract(29, 'day'), now],
    ['thisMonth', now.startOf('month'), now],
    ['lastMonth', lastMonth.startOf('month'), lastMonth.endOf('month')],
    ['pastYear', now.subtract(11, 'month').startOf('month'), now],
  ] as const;
  return ranges.map(([name, first, last]) => ({ label: c(name), value: [first.startOf('day'), last.endOf('day')] }));
}
