import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Facts, Page, Panel } from '../../shared/page.tsx';
import { useSay } from '../../shared/texts.ts';
import { TASKS, useTexts, WORDS } from './texts.ts';

export default function HelpPage(): ReactNode {
  const t = useTexts();
  const say = useSay();
  return (
    <Page title={t('help')} summary={t('summary')}>
      <Panel title={t('tasks')}>
        <div className="stack">
          {TASKS.map(({ to, task, how }) => (
            <div key={to}>
              <Link to={to}>{say(task)}</Link>
              <div className="quiet">{say(how)}</div>
            </div>
          ))}
        </div>
      </Panel>
      <Panel title={t('words')}>
        <Facts of={WORDS.map(([word, meaning]) => [say(word), say(meaning)])} />
      </Panel>
    </Page>
  );
}
