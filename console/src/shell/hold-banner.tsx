import { Alert, Button, DatePicker, Form } from 'antd';
import type { Dayjs } from 'dayjs';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { useGet } from '../api/queries.ts';
import type { HoldInfo } from '../api/types.ts';
import { FormDialog } from '../shared/form-dialog.tsx';
import { useCan } from '../shared/session.ts';
import { useClock } from '../shared/time.tsx';
import { useTexts } from './texts.ts';

/** After a restore nothing fires, which nobody should have to find out for themselves. */
export function HoldBanner(): ReactNode {
  const t = useTexts();
  const can = useCan();
  const clock = useClock();
  const [releasing, setReleasing] = useState(false);
  const backupAt = useGet<HoldInfo>('/hold').data?.backupAt;
  if (!backupAt) return null;

  const release = ({ from }: { from?: Dayjs | null }): Promise<null> =>
    call('POST', '/hold/release', { body: { from: from ? clock.fromPicker(from) : 'now' } });
  return (
    <>
      <Alert
        className="hold"
        type="warning"
        showIcon
        title={t('held', { at: clock.full(backupAt) })}
        action={can('admin') && <Button onClick={() => setReleasing(true)}>{t('release')}</Button>}
      />
      {releasing && (
        <FormDialog title={t('release')} verb={t('release')} submit={release} onClose={() => setReleasing(false)}>
          <Form.Item name="from" label={t('resumeFrom')} extra={t('releaseEffect')}>
            <DatePicker showTime placeholder={t('now')} />
          </Form.Item>
        </FormDialog>
      )}
    </>
  );
}
