import { useMutation } from '@tanstack/react-query';
import { Alert, Button, Form, Input } from 'antd';
import type { ReactNode } from 'react';
import { useLocation } from 'react-router';
import { apiUrl, call } from '../api/client.ts';
import { useGet } from '../api/queries.ts';
import type { SignInInput, SignInMethods } from '../api/types.ts';
import { Trouble } from '../shared/page.tsx';
import { useUrlState } from '../shared/url-state.ts';
import { LanguageAndTheme } from './display-choices.tsx';
import logo from './logo.svg';
import { useTexts } from './texts.ts';

export function SignIn({ onSignedIn }: { onSignedIn(): unknown }): ReactNode {
  const t = useTexts();
  const { pathname, search } = useLocation();
  const [{ signInError }] = useUrlState();
  const methods = useGet<SignInMethods>('/sign-in-methods', {}, { every: false }).data;
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: SignInInput) => call('POST', '/session', { body }),
    onSuccess: onSignedIn,
  });
  return (
    <main className="sign-in">
      <div className="panel stack">
        <div className="row between">
          <h1 className="brand">
            <img src={logo} alt="" /> Belfry
          </h1>
          <div>
            <LanguageAndTheme />
          </div>
        </div>
        <div className="quiet">{t('motto')}</div>
        <Trouble error={error} />
        {signInError && <Alert type="error" showIcon title={t('singleSignOnFailed', { code: signInError })} />}
        <Form<SignInInput> layout="vertical" size="large" requiredMark={false} onFinish={(values) => mutate(values)}>
          <Form.Item name="name" label={t('userName')} rules={[{ required: true }]}>
            <Input autoFocus autoComplete="username" />
          </Form.Item>
          <Form.Item name="password" label={t('password')} rules={[{ required: true }]}>
            <Input.Password autoComplete="current-password" />
          </Form.Item>
          <Button block type="primary" htmlType="submit" loading={isPending}>
            {t('signIn')}
          </Button>
        </Form>
        {methods?.oidc && (
          <Button size="large" href={apiUrl('/oidc/start', { next: signInError ? '/' : pathname + search })}>
            {t('singleSignOn')}
          </Button>
        )}
        <small className="quiet">{t('firstTime')}</small>
      </div>
    </main>
  );
}
