/** The tab of an app's or a job's page: its silences, its incidents and its alert settings. */
import { Button, Form, Input, InputNumber, Select } from 'antd';
import type { ReactNode } from 'react';
import type { AlertSpec } from '../../../../src/api/alerts/schemas.ts';
import { call } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Job } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { appPath } from '../../shared/links.tsx';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { saveJob, specOf } from '../jobs/definition.ts';
import { filled } from './filled.ts';
import { IncidentTable } from './incident-table.tsx';
import { SilenceButton, Silences } from './silences.tsx';
import { useTexts } from './texts.ts';
import { useChannels } from './use-channels.ts';

const BUILT_IN: AlertSpec = { failures: 1, lateAfter: '5m', noExecutorAfter: '1m', remind: '1h' };
const DURATIONS = ['lateAfter', 'noExecutorAfter', 'longerThan', 'remind', 'successWithin'] as const;

export function AlertsTab({ app, job }: { app: string; job?: Job }): ReactNode {
  const t = useTexts();
  const can = useCan();
  const target = `${appPath(app)}/alerts`;
  const ofApp = useGet<AlertSpec>(target);
  const save = (alerts: AlertSpec): Promise<unknown> =>
    job
      ? saveJob(job, { ...specOf(job), alerts: Object.keys(alerts).length > 0 ? alerts : undefined })
      : call('PUT', target, { body: alerts });
  return (
    <div className="stack">
      <Silences app={app} job={job?.name} />
      <Panel title={t('settings')} extra={can('operate', app) && <SilenceButton app={app} job={job?.name} />}>
        <Loaded query={ofApp}>
          {(defaults) => {
            const own = job ? (job.alerts ?? {}) : defaults;
            const form = { own, inherited: { ...BUILT_IN, ...(job && defaults) }, isJob: Boolean(job) };
            return <Settings key={JSON.stringify(own)} {...form} save={can('edit', app) ? save : null} />;
          }}
        </Loaded>
      </Panel>
      <IncidentTable of={{ app, job: job?.name }} />
    </div>
  );
}

interface SettingsProps {
  own: AlertSpec;
  inherited: AlertSpec;
  isJob: boolean;
  save: ((alerts: AlertSpec) => Promise<unknown>) | null;
}

function Settings({ own, inherited, isJob, save }: SettingsProps): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const { act } = useActions();
  const channels = useChannels().data?.map(({ name }) => ({ value: name }));
  const switches = [true, false].map((value) => ({ value, label: t(value ? 'on' : 'off') }));
  // A list that was empty on purpose stays so. The form alone cannot tell it from one that is not set.
  const emptyLists = Object.fromEntries(
    Object.entries(own).filter(([, value]) => Array.isArray(value) && !value.length),
  );
  return (
    <Form<AlertSpec>
      name="alerts"
      layout="vertical"
      disabled={!save}
      initialValues={own}
      onFinish={(values) => save && act(() => save({ ...emptyLists, ...filled(values) }))}
    >
      <div className="fields">
        <Form.Item name="enabled" label={t('enabled')}>
          <Select options={switches} placeholder={t(inherited.enabled === false ? 'off' : 'on')} allowClear />
        </Form.Item>
        <Form.Item name="channels" label={t('channels')}>
          <Select
            mode="multiple"
            options={channels}
            placeholder={
              own.channels?.length === 0 ? c('none') : (inherited.channels?.join(', ') ?? t('defaultChannels'))
            }
          />
        </Form.Item>
        <Form.Item name="email" label={t('email')}>
          <Select
            mode="tags"
            open={false}
            suffixIcon={null}
            tokenSeparators={[',', ' ']}
            placeholder={inherited.email?.join(', ')}
          />
        </Form.Item>
        <Form.Item name="runbook" label={t('runbook')}>
          <Input placeholder={inherited.runbook ?? 'https://'} />
        </Form.Item>
        <Form.Item name="failures" label={t('threshold')}>
          <InputNumber min={1} max={20} precision={0} placeholder={String(inherited.failures)} />
        </Form.Item>
        {DURATIONS.filter((name) => isJob || name !== 'successWithin').map((name) => (
          <Form.Item key={name} name={name} label={t(name)}>
            <Input placeholder={String(inherited[name] ?? 0)} />
          </Form.Item>
        ))}
      </div>
      <div className="row">
        <Button type="primary" htmlType="submit">
          {c('save')}
        </Button>
        <span className="quiet">
          {t(isJob ? 'jobIntro' : 'appIntro')} {t('durationsHint')}
        </span>
      </div>
    </Form>
  );
}
