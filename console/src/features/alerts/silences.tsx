import { Alert, Button, Form, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import type { Silence } from '../../../../src/api/alerts/schemas.ts';
import { call } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import { useActions } from '../../shared/actions.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath, jobPath } from '../../shared/links.tsx';
import { useCan } from '../../shared/session.ts';
import { useClock } from '../../shared/time.tsx';
import { useTexts } from './texts.ts';

/** A job, or without one the whole app. */
interface Target {
  app: string;
  job?: string | null;
}

const silencePath = ({ app, job }: Target): string => `${job ? jobPath({ app, name: job }) : appPath(app)}/silence`;

export function SilenceButton(target: Target): ReactNode {
  const t = useTexts();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>{t('silence')}</Button>
      {asking && (
        <FormDialog
          title={t('silenceTitle', { name: target.job ?? target.app })}
          verb={t('silence')}
          initial={{ for: '1h' }}
          submit={(body) => call('PUT', silencePath(target), { body })}
          onClose={() => setAsking(false)}
        >
          <Form.Item name="for" label={t('silenceFor')} extra={t('silenceHint')} rules={[{ required: true }]}>
            <Input />
          </Form.Item>
          <Form.Item name="comment" label={t('comment')}>
            <Input />
          </Form.Item>
        </FormDialog>
      )}
    </>
  );
}

/** The silences that bear on the target. */
export function Silences({ app, job }: Target): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const { act } = useActions();
  const mayLift = useCan()('operate', app);
  const all = useAll<Silence>(`${appPath(app)}/silences`).data ?? [];
  return all
    .filter((silence) => !job || !silence.job || silence.job === job)
    .map(({ job, until, by, comment }) => (
      <Alert
        key={job}
        type="warning"
        showIcon
        title={`${t('silenceNote', { name: job ?? app, until: clock.full(until), by })} ${comment}`}
        action={
          mayLift && (
            <Button size="small" onClick={() => act(() => call('DELETE', silencePath({ app, job })))}>
              {t('lift')}
            </Button>
          )
        }
      />
    ));
}
