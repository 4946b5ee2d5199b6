import { Segmented } from 'antd';
import type { CSSProperties, ReactNode } from 'react';
import { Link } from 'react-router';
import { useGet } from '../../api/queries.ts';
import type { Fires, JobSummary } from '../../api/types.ts';
import { TextFilter } from '../../shared/filters.tsx';
import { JobLink, runPath } from '../../shared/links.tsx';
import { Pager, usePage } from '../../shared/list-table.tsx';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useCommonTexts, useSay } from '../../shared/texts.ts';
import { HOUR, useClock, useNow } from '../../shared/time.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { TONES } from '../runs/states.tsx';
import { STATES } from '../runs/texts.ts';
import { useTexts } from './texts.ts';

const SPANS = [1, 6, 24];
const RUNS_DRAWN = 30;
const REDRAW_MS = 10_000;

interface Window {
  from: number;
  now: number;
  to: number;
}

/** A lane for each job: its latest runs, as long as they took, and its coming fires. */
export function Lanes(): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const clock = useClock();
  const [{ app, text, span }, setUrl] = useUrlState();
  const hours = SPANS.find((each) => String(each) === span) ?? 6;
  const now = useNow(REDRAW_MS);
  const window = { from: now - hours * HOUR, now, to: now + hours * HOUR };
  const query = usePage<JobSummary>('/jobs', { app, text, recent: RUNS_DRAWN }, { every: REDRAW_MS });
  const jobs = query.data?.items.map((job) => job.id).join();
  const before = new Date(window.to).toISOString();
  const fires = useGet<Fires>('/insights/fires', { jobs, before }, { enabled: Boolean(jobs), every: false }).data?.jobs;

  const tools = (
    <>
      <TextFilter name="text" label={t('searchJobs')} />
      <Segmented
        aria-label={t('span')}
        options={SPANS.map((count) => ({ value: count, label: t('hours', { count }) }))}
        value={hours}
        onChange={(value) => setUrl({ span: String(value) })}
      />
    </>
  );
  return (
    <Panel title={t('lanes')} extra={tools} flush>
      <div className="lane quiet">
        <span />
        <div className="lane-scale">
          {[-1, -0.5, 0, 0.5, 1].map((step) => (
            <span key={step}>{step === 0 ? t('now') : clock.hourAndMinute(now + step * hours * HOUR)}</span>
          ))}
        </div>
      </div>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <div className="empty">{c('nothing')}</div>
          ) : (
            items.map((job) => (
              <Lane key={job.id} job={job} coming={fires?.find(({ id }) => id === job.id)} window={window} />
            ))
          )
        }
      </Loaded>
      <Pager list={query.data} />
    </Panel>
  );
}

function Lane({ job, coming, window }: { job: JobSummary; coming?: Fires['jobs'][number]; window: Window }): ReactNode {
  const t = useTexts();
  const say = useSay();
  const clock = useClock();
  const { from, now, to } = window;
  const share = (at: number): number => (100 * (Math.min(Math.max(at, from), to) - from)) / (to - from);
  const place = (start: number, end = start): CSSProperties => ({
    left: `${share(start)}%`,
    width: `${share(end) - share(start)}%`,
  });
  const endOf = (endedAt: string | null): number => (endedAt ? Date.parse(endedAt) : now);
  const oldestDrawn = job.recent[RUNS_DRAWN - 1]?.plannedAt;
  const lastFire = coming?.more && coming.fires.at(-1);

  return (
    <div className="lane">
      <div className="clip">
        <JobLink {...job} />
      </div>
      <div className="lane-track">
        {oldestDrawn && Date.parse(oldestDrawn) > from && (
          <i
            className="tone-idle hatched"
            title={t('tooMany')}
            style={place(Date.parse(job.createdAt), Date.parse(oldestDrawn))}
          />
        )}
        {job.recent
          .filter((run) => endOf(run.endedAt) >= from)
          .map(({ id, state, plannedAt, endedAt }) => {
            const label = `${clock.full(plannedAt)} ${say(STATES[state])}`;
            const style = place(Date.parse(plannedAt), endOf(endedAt));
            return (
              <Link
                key={id}
                to={runPath(id)}
                className={`tone-${TONES[state]}`}
                style={style}
                title={label}
                aria-label={label}
                tabIndex={-1}
              />
            );
          })}
        {coming?.fires.map((at) => (
          <i key={at} className="tone-busy" title={clock.full(at)} style={place(Date.parse(at))} />
        ))}
        {lastFire && <i className="tone-busy hatched" title={t('tooMany')} style={place(Date.parse(lastFire), to)} />}
      </div>
    </div>
  );
}
