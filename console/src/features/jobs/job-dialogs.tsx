import { DatePicker, Form, Input, Select } from 'antd';
import type { Dayjs } from 'dayjs';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { call } from '../../api/client.ts';
import { useAll, useGet } from '../../api/queries.ts';
import type { Executor, Job, Run } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath, jobPath, runPath } from '../../shared/links.tsx';
import { useClock } from '../../shared/time.tsx';
import { useTexts } from './texts.ts';

interface DialogProps {
  job: { app: string; name: string };
  onClose(): void;
}

interface RunValues {
  param?: string;
  at?: Dayjs;
  addresses?: string[];
}

export function RunDialog({ job, onClose }: DialogProps): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const navigate = useNavigate();
  const stored = useGet<Job>(jobPath(job), {}, { every: false });
  const executors = useAll<Executor>(`${appPath(job.app)}/executors`).data;
  // If an answer is lost and the user presses again, the job still runs once.
  const [requestKey] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'));
  if (!stored.isFetchedAfterMount) return null;

  async function submit({ param, at, addresses }: RunValues): Promise<void> {
    const body = {
      param,
      at: at ? clock.fromPicker(at) : undefined,
      addresses: addresses?.length ? addresses : undefined,
    };
    const run = await call<Run>('POST', `${jobPath(job)}/runs`, { body, headers: { 'idempotency-key': requestKey } });
    await navigate(runPath(run.id));
  }

  return (
    <FormDialog
      title={t('runTitle', { name: job.name })}
      verb={t('runNow')}
      initial={{ param: stored.data?.param || undefined }}
      submit={submit}
      onClose={onClose}
    >
      <Form.Item name="param" label={t('param')}>
        <Input.TextArea className="mono" rows={3} />
      </Form.Item>
      <Form.Item name="addresses" label={t('onlyOn')}>
        <Select
          mode="multiple"
          placeholder={t('byRoute')}
          options={executors?.map((each) => ({ value: each.address }))}
        />
      </Form.Item>
      <Form.Item name="at" label={t('startAt')}>
        <DatePicker showTime placeholder={t('now')} />
      </Form.Item>
    </FormDialog>
  );
}
