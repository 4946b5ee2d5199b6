import type { ReactNode } from 'react';
import { Loaded } from '../../../shared/page.tsx';
import { useUrlState } from '../../../shared/url-state.ts';
import { specOf } from '../definition.ts';
import { JobEditor } from './job-editor.tsx';
import { useJobOnce } from './use-job-once.ts';

const BLANK = { enabled: true, schedule: { cron: '0 0 2 * * ?' }, handler: '' };

export default function NewJobPage(): ReactNode {
  const [{ app = '', copy }] = useUrlState();
  return copy ? <Copy app={app} name={copy} /> : <JobEditor job={{ app, name: '' }} spec={BLANK} />;
}

/** A copy starts disabled, or it would do the original's work a second time. */
function Copy({ app, name }: { app: string; name: string }): ReactNode {
  return (
    <Loaded query={useJobOnce({ app, name })}>
      {(job) => <JobEditor job={{ app, name: `${name}-copy` }} spec={{ ...specOf(job), enabled: false }} />}
    </Loaded>
  );
}
