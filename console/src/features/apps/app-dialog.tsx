import { Form, Input, InputNumber } from 'antd';
import type { ReactNode } from 'react';
import { call } from '../../api/client.ts';
import { useApps } from '../../api/queries.ts';
import type { App, AppBody } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath } from '../../shared/links.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { useTexts } from './texts.ts';

type Values = Pick<AppBody, 'title' | 'capacity'> & { name: string; addresses?: string };

/** Changes an app, or without one creates it. */
export function AppDialog({ app, onClose }: { app?: App; onClose(): void }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const apps = useApps();

  async function submit({ name, addresses = '', ...rest }: Values): Promise<void> {
    // The same call creates and changes, so it would overwrite the other app's settings.
    if (!app && apps?.some((other) => other.name === name)) throw new Error(t('nameTaken'));
    await call('PUT', appPath(name), { body: { ...rest, addresses: addresses.split(/[\s,，]+/).filter(Boolean) } });
  }

  return (
    <FormDialog<Values>
      title={app ? `${c('edit')} ${app.name}` : t('newApp')}
      initial={app && { ...app, addresses: app.addresses.join('\n') }}
      submit={submit}
      onClose={onClose}
    >
      <Form.Item name="name" label={c('name')} extra={t('nameHint')} rules={[{ required: true }]}>
        <Input disabled={Boolean(app)} />
      </Form.Item>
      <Form.Item name="title" label={t('title')}>
        <Input />
      </Form.Item>
      <Form.Item name="addresses" label={t('addresses')} extra={t('addressesHint')}>
        <Input.TextArea className="mono" rows={3} placeholder="http://10.0.0.5:9999/" />
      </Form.Item>
      <Form.Item name="capacity" label={t('capacity')}>
        <InputNumber min={1} precision={0} placeholder={t('noLimit')} />
      </Form.Item>
    </FormDialog>
  );
}
