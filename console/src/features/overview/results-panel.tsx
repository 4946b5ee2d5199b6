import { DatePicker, Segmented } from 'antd';
import dayjs from 'dayjs';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Results, Totals } from '../../api/types.ts';
import { type Bar, BarChart, Legend, type Series } from '../../shared/bar-chart.tsx';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useDayRanges } from '../../shared/ranges.ts';
import { useServer } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { useClock } from '../../shared/time.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { useTexts } from './texts.ts';
import { successRate } from './totals.ts';

const DATE = 'YYYY-MM-DD';
/** How many periods are shown when one is chosen. */
const USUAL = { day: 7, week: 12, month: 12 };
const MOST_TICKS = 6;

function valuesOf({ succeeded, failed, undelivered, lost, missed, skipped, cancelled }: Totals): number[] {
  return [succeeded, failed, undelivered + lost, missed, skipped + cancelled];
}

/** Of all apps, one app or one job. Its range is in the URL, as `first` and `last`. */
export function ResultsPanel({ of }: { of: { app?: string; job?: string } }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const navigate = useNavigate();
  const zone = useServer()?.zone;
  const clock = useClock(zone);
  const today = clock.toPicker(Date.now());
  const [{ first, last, by = 'day' }, setUrl] = useUrlState();
  const query = useGet<Results>('/insights/results', { ...of, from: first, to: last, by }, { every: 5000 });
  const periods = query.data?.periods ?? [];

  const series: Series[] = [
    { name: t('succeeded'), tone: 'good' },
    { name: t('handlerFailed'), tone: 'bad' },
    { name: t('undelivered'), tone: 'warn' },
    { name: t('missed'), tone: 'odd' },
    { name: t('passedOver'), tone: 'idle' },
  ];
  const bars = periods.map(({ from, to, totals }, index): Bar => {
    const range = { from: clock.fromPicker(dayjs(from)), before: clock.fromPicker(dayjs(to).add(1, 'day')) };
    const ticked = index % Math.round(periods.length / MOST_TICKS + 0.3) === 0 || periods.length <= MOST_TICKS;
    return {
      title: from === to ? from : `${from} – ${to}`,
      tick: ticked ? (by === 'month' ? from.slice(0, 7) : from.slice(5)) : undefined,
      values: valuesOf(totals),
      note: `${t('successRate')} ${successRate(totals)}`,
      open: () => navigate(withQuery('/runs', { ...of, ...range })),
    };
  });

  function showBy(period: keyof typeof USUAL): void {
    const start = today.subtract(USUAL[period] - 1, period);
    const monday = start.subtract((start.day() + 6) % 7, 'day');
    setUrl({ by: period, first: (period === 'week' ? monday : start.startOf(period)).format(DATE), last: undefined });
  }

  const tools = (
    <>
      <Segmented
        aria-label={t('period')}
        options={(['day', 'week', 'month'] as const).map((value) => ({ value, label: t(value) }))}
        value={by as keyof typeof USUAL}
        onChange={showBy}
      />
      <DatePicker.RangePicker
        aria-label={c('timeRange')}
        allowClear={false}
        presets={useDayRanges(today)}
        value={[dayjs(periods[0]?.from ?? first), dayjs(periods.at(-1)?.to ?? last)]}
        onChange={(range) => setUrl({ first: range?.[0]?.format(DATE), last: range?.[1]?.format(DATE) })}
      />
    </>
  );

  return (
    <Panel title={t('results')} extra={tools}>
      <Loaded query={query}>
        {({ total }) => (
          <div className="stack">
            <Figures totals={total} />
            <BarChart label={t('results')} series={series} bars={bars} />
            <div className="row between">
              <Legend series={series} values={valuesOf(total)} />
              <small className="quiet">{zone && t('daysIn', { zone })}</small>
            </div>
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

function Figures({ totals }: { totals: Totals }): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const { duration, planned, plannedRan } = totals;
  const figures = [
    [t('successRate'), successRate(totals)],
    [
      t('runs'),
      valuesOf(totals)
        .reduce((sum, value) => sum + value)
        .toLocaleString('en'),
    ],
    [t('plannedRan'), `${plannedRan.toLocaleString('en')} / ${planned.toLocaleString('en')}`],
    [t('median'), duration ? clock.duration(duration.p50Ms) : '–'],
    [t('p95'), duration ? clock.duration(duration.p95Ms) : '–'],
  ];
  return (
    <div className="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          {label}
          <b>{value}</b>
        </div>
      ))}
    </div>
  );
}
