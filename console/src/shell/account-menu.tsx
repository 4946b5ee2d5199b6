import { UserOutlined } from '@ant-design/icons';
import { Button, Dropdown, Form, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import type { PasswordChangeInput } from '../api/types.ts';
import { useActions } from '../shared/actions.ts';
import { FormDialog } from '../shared/form-dialog.tsx';
import { useMe } from '../shared/session.ts';
import { useTexts } from './texts.ts';

export function AccountMenu(): ReactNode {
  const t = useTexts();
  const { name, user } = useMe();
  const { act } = useActions();
  const [changing, setChanging] = useState(false);

  // Reloading leaves nothing of this user's in the page.
  const signOut = (): Promise<void> =>
    call('DELETE', '/session').then(
      () => location.reload(),
      (error) => act(() => Promise.reject(error)),
    );
  const toggleFullScreen = (): Promise<void> =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  const items = [
    user?.source === 'local' ? { key: 'password', label: t('changePassword'), onClick: () => setChanging(true) } : null,
    document.fullscreenEnabled ? { key: 'screen', label: t('fullScreen'), onClick: toggleFullScreen } : null,
    { key: 'out', label: t('signOut'), onClick: signOut },
  ];

  return (
    <>
      <Dropdown menu={{ items }} trigger={['click']} autoFocus>
        <Button type="text" icon={<UserOutlined />} aria-label={`${t('account')} ${name}`}>
          <span className="roomy">{name}</span>
        </Button>
      </Dropdown>
      {changing && (
        <FormDialog<PasswordChangeInput>
          title={t('changePassword')}
          submit={(body) => call('POST', '/me/password', { body })}
          onClose={() => setChanging(false)}
        >
          <Form.Item name="current" label={t('currentPassword')} rules={[{ required: true }]}>
            <Input.Password autoComplete="current-password" />
          </Form.Item>
          <Form.Item name="password" label={t('newPassword')} rules={[{ required: true, min: 10 }]}>
            <Input.Password autoComplete="new-password" />
          </Form.Item>
        </FormDialog>
      )}
    </>
  );
}
