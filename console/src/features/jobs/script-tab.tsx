import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Button, Checkbox, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import type { Job, JobSpec, Run } from '../../api/types.ts';
import { Code } from '../../shared/code.tsx';
import { jobPath, RunLink } from '../../shared/links.tsx';
import { Loaded, Panel, Trouble } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { LogViewer } from '../runs/log-viewer.tsx';
import { RunButtons } from '../runs/run-buttons.tsx';
import { StatePill, Why } from '../runs/states.tsx';
import { useRun } from '../runs/use-run.ts';
import { saveJob, specOf } from './definition.ts';
import { Conflict, isConflict, useLeaveGuard } from './editing.tsx';
import { LANGUAGES } from './policy-texts.ts';
import { useTexts } from './texts.ts';

export function ScriptTab({ job }: { job: Job }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const can = useCan();
  const queries = useQueryClient();
  /** Holds on to the version on which the edit began. Without an edit, the page follows the server. */
  const [edit, setEdit] = useState<{ base: Job; source: string } | null>(null);
  const [remark, setRemark] = useState('');
  const [comparing, setComparing] = useState(false);
  const [runId, setRunId] = useState<number | null>(null);
  const base = edit?.base ?? job;
  const { language = 'shell', source: saved = '' } = base.script ?? {};
  const source = edit?.source ?? saved;
  const mayEdit = can('edit-scripts', job.app) && can('edit', job.app);
  const over = (version: Job): JobSpec => ({ ...specOf(version), script: { language, source } });
  useLeaveGuard(() => edit !== null);

  const { mutate, error, isPending, reset } = useMutation({
    async mutationFn(thenRun: boolean) {
      if (edit) {
        await saveJob(base, over(base), remark);
        await queries.invalidateQueries({ queryKey: [jobPath(job)] });
        setEdit(null);
        setRemark('');
      }
      if (thenRun) setRunId((await call<Run>('POST', `${jobPath(job)}/runs`)).id);
    },
  });

  function resolve(next: typeof edit): void {
    setEdit(next);
    reset();
  }

  const tools = (
    <>
      <Checkbox checked={comparing} onChange={(event) => setComparing(event.target.checked)}>
        {t('changes')}
      </Checkbox>
      {mayEdit && (
        <Button disabled={!edit || isPending} onClick={() => mutate(false)}>
          {c('save')}
        </Button>
      )}
      {can('operate', job.app) && (
        <Button type="primary" loading={isPending} onClick={() => mutate(true)}>
          {t(edit ? 'saveAndTest' : 'testRun')}
        </Button>
      )}
    </>
  );

  return (
    <div className="stack">
      {isConflict(error) ? (
        <Conflict
          job={job}
          mine={over}
          onTakeTheirs={() => resolve(null)}
          onKeepMine={(theirs) => resolve({ base: theirs, source })}
        />
      ) : (
        <Trouble error={error} />
      )}
      <div className="halves">
        <Panel title={LANGUAGES[language]} extra={tools}>
          <div className="stack">
            <Code
              label={t('source')}
              language={language}
              value={source}
              original={comparing ? saved : undefined}
              onChange={
                mayEdit && !isPending ? (text) => setEdit(text === saved ? null : { base, source: text }) : undefined
              }
              minHeight="380px"
            />
            {edit && (
              <Input
                placeholder={t('remark')}
                aria-label={t('remark')}
                maxLength={1000}
                value={remark}
                onChange={(event) => setRemark(event.target.value)}
              />
            )}
          </div>
        </Panel>
        {runId ? (
          <TestRun id={runId} />
        ) : (
          <Panel title={t('output')}>
            <div className="empty">{t('noOutput')}</div>
          </Panel>
        )}
      </div>
    </div>
  );
}

function TestRun({ id }: { id: number }): ReactNode {
  return (
    <div className="stack">
      <Loaded query={useRun(id)}>
        {(run) => (
          <>
            <Panel>
              <div className="row">
                <RunLink id={id} />
                <StatePill {...run} />
                <div className="grow">
                  <Why run={run} />
                </div>
                {run.endedAt === null && <RunButtons runs={[run]} />}
              </div>
            </Panel>
            {run.attempts.slice(-1).map((attempt) => (
              <LogViewer key={attempt.id} runId={id} attemptId={attempt.id} />
            ))}
          </>
        )}
      </Loaded>
    </div>
  );
}
