import { useMutation } from '@tanstack/react-query';
import { Alert, Button, Checkbox, Form, Input, Modal } from 'antd';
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

interface SignInProps {
  /** The only user who may sign in here. */
  name?: string;
  onSignedIn(): unknown;
}

export function SignIn({ onSignedIn }: SignInProps): ReactNode {
  const t = useTexts();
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
        <SignInForm onSignedIn={onSignedIn} />
        <small className="quiet">{t('firstTime')}</small>
      </div>
    </main>
  );
}

/** Over any dialog, menu or message of the page. */
const TOPMOST = 3000;

/** Covers a page that belongs to one user. Anyone else gets a fresh one, with nothing of theirs in it. */
export function SignInAgain(props: SignInProps): ReactNode {
  const t = useTexts();
  return (
    <Modal
      open
      title={t('sessionEnded')}
      width={390}
      zIndex={TOPMOST}
      closable={false}
      footer={null}
      classNames={{ mask: 'curtain' }}
    >
      <div className="stack">
        <div className="quiet">{t('pageKept')}</div>
        <SignInForm {...props} />
        <Button type="link" onClick={() => location.reload()}>
          {t('otherUser')}
        </Button>
      </div>
    </Modal>
  );
}

function SignInForm({ name, onSignedIn }: SignInProps): ReactNode {
  const t = useTexts();
  const { pathname, search } = useLocation();
  const [{ signInError }] = useUrlState();
  const methods = useGet<SignInMethods>('/sign-in-methods', {}, { every: false }).data;
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: SignInInput) => call('POST', '/session', { body }),
    onSuccess: onSignedIn,
  });
  const provider = apiUrl('/oidc/start', { next: signInError || name ? '/' : pathname + search });
  return (
    <>
      <Trouble error={error} />
      {signInError && <Alert type="error" showIcon title={t('singleSignOnFailed', { code: signInError })} />}
      <Form<SignInInput>
        name="sign-in"
        layout="vertical"
        size="large"
        requiredMark={false}
        initialValues={{ name }}
        onFinish={(values) => mutate(values)}
      >
        <Form.Item name="name" label={t('userName')} rules={[{ required: true }]}>
          <Input autoFocus={!name} readOnly={Boolean(name)} autoComplete="username" />
        </Form.Item>
        <Form.Item name="password" label={t('password')} rules={[{ required: true }]}>
          <Input.Password autoComplete="current-password" />
        </Form.Item>
        <Form.Item name="remember" valuePropName="checked">
          <Checkbox>{t('remember')}</Checkbox>
        </Form.Item>
        <Button block type="primary" htmlType="submit" loading={isPending}>
          {t('signIn')}
        </Button>
      </Form>
      {methods?.oidc && (
        <Button size="large" href={provider} target={name && '_blank'}>
          {t('singleSignOn')}
        </Button>
      )}
    </>
  );
}
