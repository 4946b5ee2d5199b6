import { Button, Form, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { call, path } from '../../api/client.ts';
import type { Run, SteerBody, Step } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { runPath } from '../../shared/links.tsx';
import { useCan } from '../../shared/session.ts';
import { useTexts } from './texts.ts';

type Action = 'retry' | 'done' | 'approve' | 'reject' | 'signal';

function actionsFor({ state, reason }: Step): Action[] {
  if (state === 'failed' || state === 'cancelled') return ['retry', 'done'];
  if (reason === 'approval') return ['approve', 'reject'];
  return reason === 'signal' ? ['signal'] : [];
}

export function StepButtons({ run, step }: { run: Run; step: Step }): ReactNode {
  const t = useTexts();
  const can = useCan();
  const navigate = useNavigate();
  // With the step's name, since another step may come to be shown while the dialog is open.
  const [open, setOpen] = useState<{ action: Action; name: string } | null>(null);
  if (!can('operate', run.app)) return null;

  async function submit(body: SteerBody): Promise<void> {
    const { id } = await call<Run>('POST', path`/runs/${run.id}/steps/${open?.name ?? ''}/${open?.action ?? ''}`, {
      body,
    });
    if (id !== run.id) void navigate(runPath(id));
  }

  return (
    <>
      {actionsFor(step).map((action) => (
        <Button key={action} danger={action === 'reject'} onClick={() => setOpen({ action, name: step.name })}>
          {t(action)}
        </Button>
      ))}
      {open && (
        <FormDialog
          title={`${t(open.action)} · ${open.name}`}
          verb={t(open.action)}
          danger={open.action === 'reject'}
          submit={submit}
          onClose={() => setOpen(null)}
        >
          <p>{t(`${open.action}Effect`)}</p>
          <Form.Item name="reason" label={t('reason')} rules={[{ required: open.action === 'done', whitespace: true }]}>
            <Input maxLength={1000} />
          </Form.Item>
          {open.action !== 'retry' && open.action !== 'reject' && (
            <Form.Item name="output" label={t('givenOutput')}>
              <Input.TextArea className="mono" rows={2} />
            </Form.Item>
          )}
        </FormDialog>
      )}
    </>
  );
}
