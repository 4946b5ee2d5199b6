import { DatePicker, Form, InputNumber, Radio } from 'antd';
import type { Dayjs } from 'dayjs';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { useClock } from '../../shared/time.tsx';
import { useTexts } from './texts.ts';

interface PurgeDialogProps {
  name: string;
  /** The path of a job or of an app. */
  path: string;
  onClose(): void;
}

export function PurgeDialog({ name, path, onClose }: PurgeDialogProps): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const clock = useClock();
  const [rule, setRule] = useState<'byAge' | 'byCount'>('byAge');
  const now = clock.toPicker(Date.now());
  const presets = [1, 3, 6, 12].map((count) => ({
    label: t('monthsAgo', { count }),
    value: now.subtract(count, 'month'),
  }));
  return (
    <FormDialog<{ before: Dayjs; keep: number }>
      title={`${c('purge')}: ${name}`}
      verb={c('purge')}
      danger
      initial={{ before: presets[0]?.value, keep: 1000 }}
      submit={({ before, keep }) =>
        call('DELETE', `${path}/runs`, { query: rule === 'byAge' ? { before: clock.fromPicker(before) } : { keep } })
      }
      onClose={onClose}
    >
      <Form.Item>
        <Radio.Group
          value={rule}
          onChange={(event) => setRule(event.target.value)}
          options={(['byAge', 'byCount'] as const).map((value) => ({ value, label: t(value) }))}
        />
      </Form.Item>
      {rule === 'byAge' ? (
        <Form.Item key="before" name="before" label={t('purgeBefore')} extra={t('purgeEffect')}>
          <DatePicker
            showTime
            showNow={false}
            allowClear={false}
            presets={[{ label: t('everything'), value: now }, ...presets]}
          />
        </Form.Item>
      ) : (
        <Form.Item key="keep" name="keep" label={t('purgeKeep')} extra={t('purgeEffect')} rules={[{ required: true }]}>
          <InputNumber min={1} max={100_000} precision={0} />
        </Form.Item>
      )}
    </FormDialog>
  );
}
