import { MoreOutlined } from '@ant-design/icons';
import { Button, Dropdown, Switch } from 'antd';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { call, withQuery } from '../../api/client.ts';
import type { Job, JobSummary } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { jobPath } from '../../shared/links.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { PurgeDialog } from '../runs/purge-dialog.tsx';
import { RunDialog } from './job-dialogs.tsx';
import { useTexts } from './texts.ts';

type AnyJob = Job | JobSummary;
type JobAction = 'run' | 'pause' | 'resume' | 'remove' | 'restore';

function useJobActions(jobs: AnyJob[]): Record<JobAction, () => unknown> {
  const t = useTexts();
  const c = useCommonTexts();
  const { act, confirm, forEach } = useActions();
  const which = { count: jobs.length, name: jobs[0]?.name ?? '' };
  const post = (verb: string): (() => Promise<unknown>) =>
    forEach(jobs, (job) => call('POST', `${jobPath(job)}/${verb}`));

  // Jobs that were stopped in XXL-JOB arrive disabled, and the one switch must start those too.
  async function switchOn(job: AnyJob): Promise<void> {
    if (!job.enabled) {
      const stored = await call<Job>('GET', jobPath(job));
      const headers = { 'if-match': `"${stored.version}"` };
      await call('PUT', jobPath(job), { body: { ...stored, enabled: true }, headers });
    }
    if (job.paused) await call('POST', `${jobPath(job)}/resume`);
  }

  return {
    run: () => confirm({ title: t('runQuestion', which), verb: t('runNow'), harmless: true }, post('runs')),
    pause: () =>
      confirm({ title: t('pauseQuestion', which), consequence: t('pauseEffect'), verb: c('pause') }, post('pause')),
    resume: () => act(forEach(jobs, switchOn)),
    remove: () =>
      confirm(
        { title: t('deleteQuestion', which), consequence: t('deleteEffect'), verb: c('delete') },
        forEach(jobs, (job) => call('DELETE', jobPath(job))),
      ),
    restore: () => act(post('restore')),
  };
}

export function JobSwitch({ job }: { job: AnyJob }): ReactNode {
  const t = useTexts();
  const can = useCan();
  const { pause, resume } = useJobActions([job]);
  return (
    <Switch
      size="small"
      aria-label={t('switchFor', { name: job.name })}
      checked={job.enabled && !job.paused && !job.archivedAt}
      disabled={job.archivedAt !== null || !can(job.enabled ? 'operate' : 'edit', job.app)}
      onChange={(on) => (on ? resume() : pause())}
    />
  );
}

export function BulkButtons({ jobs }: { jobs: JobSummary[] }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const actions = useJobActions(jobs);
  const labels: Partial<Record<JobAction, string>> = jobs.some((job) => job.archivedAt)
    ? { restore: t('restore') }
    : { run: t('runNow'), pause: c('pause'), resume: c('resume'), remove: c('delete') };
  return (Object.keys(labels) as JobAction[]).map((action) => (
    <Button key={action} size="small" danger={action === 'remove'} onClick={actions[action]}>
      {labels[action]}
    </Button>
  ));
}

/** In a table's row they are small, and editing moves into the menu. */
export function JobButtons({ job, inRow }: { job: AnyJob; inRow?: boolean }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const can = useCan();
  const navigate = useNavigate();
  const { remove, restore } = useJobActions([job]);
  const [dialog, setDialog] = useState<'run' | 'purge' | null>(null);
  const look = inRow ? ({ size: 'small', type: 'link' } as const) : {};
  const mayEdit = can('edit', job.app);
  if (job.archivedAt)
    return (
      mayEdit && (
        <Button {...look} onClick={restore}>
          {t('restore')}
        </Button>
      )
    );

  const edit = (): unknown => navigate(`${jobPath(job)}/edit`);
  const copy = (): unknown => navigate(withQuery('/jobs/new', { app: job.app, copy: job.name }));
  const items = [
    inRow ? { key: 'edit', label: c('edit'), onClick: edit } : null,
    { key: 'copy', label: c('copy'), onClick: copy },
    can('own', job.app) ? { key: 'purge', label: c('purge'), onClick: () => setDialog('purge') } : null,
    { key: 'delete', label: c('delete'), danger: true, onClick: remove },
  ];
  return (
    <span className={inRow ? 'nowrap' : 'row'}>
      {can('operate', job.app) && (
        <Button type="primary" {...look} onClick={() => setDialog('run')}>
          {t('runNow')}
        </Button>
      )}
      {mayEdit && !inRow && <Button onClick={edit}>{c('edit')}</Button>}
      {mayEdit && (
        <Dropdown menu={{ items }} trigger={['click']} autoFocus>
          <Button {...look} icon={<MoreOutlined />} aria-label={`${c('more')} ${job.name}`} />
        </Dropdown>
      )}
      {dialog === 'run' && <RunDialog job={job} onClose={() => setDialog(null)} />}
      {dialog === 'purge' && <PurgeDialog name={job.name} path={jobPath(job)} onClose={() => setDialog(null)} />}
    </span>
  );
}
