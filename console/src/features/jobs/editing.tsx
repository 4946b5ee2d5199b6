/** What the job's editor and the script's share: neither loses the user's work, nor anyone else's. */
import { Alert, Button } from 'antd';
import { type ReactNode, useEffect } from 'react';
import { useBlocker } from 'react-router';
import { ApiError } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Job } from '../../api/types.ts';
import { Code } from '../../shared/code.tsx';
import { jobPath } from '../../shared/links.tsx';
import { Loaded } from '../../shared/page.tsx';
import { specOf, yamlOf } from './definition.ts';
import { useTexts } from './texts.ts';

export function useLeaveGuard(isUnsaved: () => boolean): void {
  const t = useTexts();
  useBlocker(() => isUnsaved() && !confirm(t('leave')));
  useEffect(() => {
    const ask = (event: Event): unknown => isUnsaved() && event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  });
}

export function isConflict(error: unknown): boolean {
  return error instanceof ApiError && error.code === 'version-conflict';
}

interface ConflictProps {
  job: { app: string; name: string };
  /** What saving over their version would make of the job. */
  mine(theirs: Job): unknown;
  onTakeTheirs(theirs: Job): void;
  onKeepMine(theirs: Job): void;
}

export function Conflict({ job, mine, onTakeTheirs, onKeepMine }: ConflictProps): ReactNode {
  const t = useTexts();
  return (
    <Loaded query={useGet<Job>(jobPath(job))}>
      {(theirs) => (
        <Alert
          type="warning"
          showIcon
          title={t('conflict')}
          description={
            <div className="stack tight">
              {t('conflictAdvice', { version: theirs.version })}
              <Code
                label={t('changes')}
                language="yaml"
                value={yamlOf(mine(theirs))}
                original={yamlOf(specOf(theirs))}
              />
              <div className="row">
                <Button onClick={() => onTakeTheirs(theirs)}>{t('takeTheirs')}</Button>
                <Button onClick={() => onKeepMine(theirs)}>{t('keepMine')}</Button>
              </div>
            </div>
          }
        />
      )}
    </Loaded>
  );
}
