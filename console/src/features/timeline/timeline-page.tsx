import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { withQuery } from '../../api/client.ts';
import { CALM_MS, useGet } from '../../api/queries.ts';
import type { Load } from '../../api/types.ts';
import { type Bar, BarChart, Legend, type Series } from '../../shared/bar-chart.tsx';
import { AppFilter } from '../../shared/filters.tsx';
import { Loaded, Page, Panel } from '../../shared/page.tsx';
import { MINUTE, useClock } from '../../shared/time.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { Lanes } from './lanes.tsx';
import { useTexts } from './texts.ts';
import { WeekMap } from './week-map.tsx';
import './timeline.css';

const QUARTER = 15 * MINUTE;
const QUARTERS_A_DAY = 96;

type Quarter = Load['quarters'][number];

export default function TimelinePage(): ReactNode {
  const t = useTexts();
  const [{ app }] = useUrlState();
  const load = useGet<Load>('/insights/load', { app, days: 7 }, { every: (last) => (last?.forecast ? CALM_MS : 500) });
  return (
    <Page title={t('timeline')} actions={<AppFilter />}>
      <Loaded query={load}>
        {({ quarters, forecast }) => (
          <div className="load-panels">
            <Panel title={t('load')} extra={!forecast && <span className="quiet">{t('working')}</span>}>
              <LoadChart quarters={quarters.slice(-2 * QUARTERS_A_DAY)} app={app} />
            </Panel>
            <Panel title={t('week')}>
              <WeekMap quarters={quarters.slice(0, 1 - QUARTERS_A_DAY)} />
            </Panel>
          </div>
        )}
      </Loaded>
      <Lanes />
    </Page>
  );
}

/** The present quarter is the first of the second day. */
function LoadChart({ quarters, app }: { quarters: Quarter[]; app: string | undefined }): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const navigate = useNavigate();
  const series: Series[] = [
    { name: t('succeeded'), tone: 'good' },
    { name: t('failures'), tone: 'bad' },
    { name: t('others'), tone: 'idle' },
    { name: t('coming'), tone: 'busy' },
  ];
  const bars = quarters.map(({ at, succeeded, failures, others, coming }, index): Bar => {
    const time = clock.hourAndMinute(at);
    const before = new Date(Date.parse(at) + QUARTER).toISOString();
    return {
      title: `${clock.weekday(at)} ${time} – ${clock.hourAndMinute(before)}`,
      tick: time === '00:00' ? clock.weekday(at) : /^(06|12|18):00/.test(time) ? time : undefined,
      values: [succeeded, failures, others, coming],
      marker: index === QUARTERS_A_DAY ? t('now') : undefined,
      open: index <= QUARTERS_A_DAY ? () => navigate(withQuery('/runs', { app, from: at, before })) : undefined,
    };
  });
  return (
    <div className="stack">
      <Outlook ahead={quarters.slice(QUARTERS_A_DAY)} />
      <BarChart label={t('load')} series={series} bars={bars} />
      <Legend series={series} />
    </div>
  );
}

function Outlook({ ahead }: { ahead: Quarter[] }): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const total = (quarters: Quarter[]): number => quarters.reduce((sum, { coming }) => sum + coming, 0);
  // Part of the present quarter has passed, which would make it look quiet.
  const hours = ahead.slice(1, -3).map(({ at }, index) => ({ at, coming: total(ahead.slice(index + 1, index + 5)) }));
  const [peak] = hours.toSorted((a, b) => b.coming - a.coming);
  const [quietest] = hours.toSorted((a, b) => a.coming - b.coming);
  const figure = (label: string, when: { at: string; coming: number } | undefined): ReactNode =>
    when && (
      <div>
        {label} · {t('runs', { count: when.coming })}
        <b>
          {clock.weekday(when.at)} {clock.hourAndMinute(when.at)}
        </b>
      </div>
    );
  return (
    <div className="figures">
      <div>
        {t('ahead')}
        <b>{total(ahead).toLocaleString('en')}</b>
      </div>
      {total(ahead) > 0 && figure(t('peak'), peak)}
      {total(ahead) > 0 && figure(t('quietest'), quietest)}
    </div>
  );
}
