import { Checkbox, Form, Input, InputNumber, Select } from 'antd';
import type { ReactNode } from 'react';
import type { Channel, ChannelBody } from '../../../../src/api/alerts/schemas.ts';
import { call } from '../../api/client.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { usePreferences } from '../../shared/preferences.tsx';
import { useCommonTexts, useOptions } from '../../shared/texts.ts';
import { filled } from './filled.ts';
import { CHANNEL_KINDS, LANGUAGES, SECURITIES, useTexts } from './texts.ts';
import { channelPath, useChannels } from './use-channels.ts';

const required = [{ required: true }];

/** Without a channel, makes a new one. */
export function ChannelDialog({ channel, onClose }: { channel?: Channel; onClose(): void }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const language = usePreferences().language === 'en' ? 'en' : 'zh';
  const others = useChannels().data ?? [];
  const isFree = async (_: unknown, name: string): Promise<void> => {
    if (!channel && others.some((other) => other.name === name)) throw new Error(t('nameTaken'));
  };
  const fresh = { kind: 'email', language, default: others.length === 0, port: 587, security: 'starttls' } as const;
  return (
    <FormDialog<ChannelBody & { name: string }>
      title={channel?.name ?? t('newChannel')}
      initial={channel ?? fresh}
      submit={({ name, ...body }) => call('PUT', channelPath(name), { body: filled(body) })}
      onClose={onClose}
    >
      <div className="fields">
        <Form.Item name="name" label={c('name')} rules={[...required, { validator: isFree }]}>
          <Input disabled={Boolean(channel)} />
        </Form.Item>
        <Form.Item name="kind" label={t('kind')}>
          <Select options={useOptions(CHANNEL_KINDS)} disabled={Boolean(channel)} />
        </Form.Item>
        <Destination stored={channel?.secrets ?? []} />
        <Form.Item name="language" label={t('language')}>
          <Select options={useOptions(LANGUAGES)} />
        </Form.Item>
      </div>
      <Form.Item name="default" valuePropName="checked">
        <Checkbox>{t('defaultHint')}</Checkbox>
      </Form.Item>
    </FormDialog>
  );
}

function Destination({ stored }: { stored: string[] }): ReactNode {
  const t = useTexts();
  const securities = useOptions(SECURITIES);
  const kind = Form.useWatch<Channel['kind']>('kind');
  const secret = (name: 'url' | 'secret' | 'password', needed: boolean): ReactNode => (
    <Form.Item
      name={name}
      label={t(name)}
      className={name === 'password' ? undefined : 'whole'}
      rules={needed && !stored.includes(name) ? required : []}
    >
      <Input.Password autoComplete="new-password" placeholder={stored.includes(name) ? t('kept') : undefined} />
    </Form.Item>
  );
  if (kind !== 'email') {
    return (
      <>
        {secret('url', true)}
        {kind !== 'wecom' && kind !== 'slack' && secret('secret', kind === 'webhook')}
      </>
    );
  }
  return (
    <>
      <Form.Item name="host" label={t('host')} rules={required}>
        <Input />
      </Form.Item>
      <Form.Item name="port" label={t('port')} rules={required}>
        <InputNumber min={1} max={65_535} precision={0} />
      </Form.Item>
      <Form.Item name="security" label={t('security')} className="whole">
        <Select options={securities} />
      </Form.Item>
      <Form.Item name="user" label={t('user')}>
        <Input autoComplete="off" />
      </Form.Item>
      {secret('password', false)}
      <Form.Item name="to" label={t('to')} className="whole">
        <Select mode="tags" open={false} suffixIcon={null} tokenSeparators={[',', ' ']} />
      </Form.Item>
      <Form.Item name="from" label={t('from')} rules={required}>
        <Input />
      </Form.Item>
    </>
  );
}
