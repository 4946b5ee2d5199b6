import type { ReactNode } from 'react';
import { useGet } from '../../api/queries.ts';
import type { Leaders, Totals } from '../../api/types.ts';
import { JobLink } from '../../shared/links.tsx';
import { Loaded, Panel, type Tone } from '../../shared/page.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { useClock } from '../../shared/time.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { useTexts } from './texts.ts';
import { failuresIn } from './totals.ts';

/** Over the same days as the chart. */
export function LeaderPanels(): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const [{ app, first, last }] = useUrlState();
  return (
    <Loaded query={useGet<Leaders>('/insights/leaders', { app, from: first, to: last })}>
      {({ failing, slowest }) => (
        <div className="halves">
          <Ranking
            title={t('mostFailing')}
            jobs={failing}
            tone="bad"
            score={failuresIn}
            show={(score) => score.toLocaleString('en')}
            aside={(totals) => t('ofRuns', { count: totals.succeeded + failuresIn(totals) })}
          />
          <Ranking
            title={t('slowest')}
            jobs={slowest}
            tone="busy"
            score={({ duration }) => duration?.longestMs ?? 0}
            show={clock.duration}
            aside={({ duration }) => t('mean', { time: clock.duration(duration?.meanMs ?? 0) })}
          />
        </div>
      )}
    </Loaded>
  );
}

interface RankingProps {
  title: string;
  jobs: Leaders['slowest'];
  tone: Tone;
  score(totals: Totals): number;
  show(score: number): string;
  aside(totals: Totals): string;
}

function Ranking({ title, jobs, tone, score, show, aside }: RankingProps): ReactNode {
  const c = useCommonTexts();
  const highest = Math.max(...jobs.map(({ totals }) => score(totals)));
  return (
    <Panel title={title}>
      <div className="stack">
        {jobs.length === 0 && <div className="empty">{c('nothing')}</div>}
        {jobs.map(({ app, job, totals }) => (
          <div key={`${app}/${job}`}>
            <div className="row between">
              <JobLink app={app} name={job} />
              <span className="number">
                <b>{show(score(totals))}</b> <span className="quiet">{aside(totals)}</span>
              </span>
            </div>
            <div className={`meter tone-${tone}`} style={{ width: `${(100 * score(totals)) / highest}%` }} />
          </div>
        ))}
      </div>
    </Panel>
  );
}
