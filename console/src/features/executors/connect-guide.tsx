import { Segmented } from 'antd';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../../api/client.ts';
import { TextFilter } from '../../shared/filters.tsx';
import { Snippet } from '../../shared/page.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { FIRST_EXECUTORS } from './first-executors.ts';
import { useTexts } from './texts.ts';
import './executors.css';

export function ConnectGuide(): ReactNode {
  const t = useTexts();
  const [url, setUrl] = useUrlState();
  const languages = Object.keys(FIRST_EXECUTORS);
  const language = languages.find((each) => each === url.language) ?? 'Java';
  const app = url.name ?? url.app ?? 'my-app';
  const code = FIRST_EXECUTORS[language]?.(JSON.stringify(document.baseURI.replace(/\/$/, '')), JSON.stringify(app));
  return (
    <div className="stack guide">
      <div className="quiet">{t('connectIntro')}</div>
      <ol className="stack">
        <li className="stack tight">
          {t('tokenStep')}
          <Snippet text="export BELFRY_EXECUTOR_TOKEN=" />
        </li>
        <li className="stack tight">
          {t('codeStep')}
          <div className="row">
            <Segmented options={languages} value={language} onChange={(value) => setUrl({ language: value })} />
            <TextFilter name="name" label={t('appName')} />
          </div>
          <Snippet text={code ?? ''} />
        </li>
        <li>
          <Link to={withQuery('/jobs/new', { app })}>{t('jobStep')}</Link>
        </li>
      </ol>
    </div>
  );
}
