import { Button, Checkbox, Form, Input, Select } from 'antd';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { useApps } from '../../api/queries.ts';
import type { CreatedToken, NewTokenInput, TokenView } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { type Column, ListTable, usePage } from '../../shared/list-table.tsx';
import { Chips, Page, PageTabs } from '../../shared/page.tsx';
import { useCan, useMe } from '../../shared/session.ts';
import { useCommonTexts, useOptions, useSay } from '../../shared/texts.ts';
import { Time } from '../../shared/time.tsx';
import { ExecutorTokens } from './executor-tokens.tsx';
import { useShowSecret } from './show-secret.tsx';
import { RIGHTS, useTexts } from './texts.ts';

export default function TokensPage(): ReactNode {
  const t = useTexts();
  const can = useCan();
  return (
    <Page title={t('tokens')}>
      <PageTabs
        tabs={[
          { key: 'api', label: t('apiTokens'), children: <ApiTokens /> },
          can('admin') && { key: 'executors', label: t('sharedToken'), children: <ExecutorTokens /> },
        ]}
      />
    </Page>
  );
}

function ApiTokens(): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const say = useSay();
  const { confirm } = useActions();
  const [creating, setCreating] = useState(false);
  const revoke = ({ id, name }: TokenView): void =>
    confirm({ title: t('revokeQuestion', { name }), consequence: t('revokeEffect'), verb: t('revoke') }, () =>
      call('DELETE', `/tokens/${id}`),
    );
  const columns: Column<TokenView>[] = [
    { key: 'name', title: c('name'), render: (token) => <b>{token.name}</b> },
    { key: 'user', title: t('user'), render: (token) => token.user },
    {
      key: 'rights',
      title: t('rights'),
      minor: true,
      render: (token) => <Chips of={token.rights.map((right) => say(RIGHTS[right]))} />,
    },
    { key: 'apps', title: t('apps'), minor: true, render: ({ apps }) => (apps ? <Chips of={apps} /> : c('allApps')) },
    { key: 'expires', title: t('expires'), minor: true, render: (token) => <Time at={token.expiresAt} /> },
    {
      key: 'actions',
      title: c('actions'),
      align: 'right',
      render: (token) => (
        <Button size="small" type="link" danger onClick={() => revoke(token)}>
          {t('revoke')}
        </Button>
      ),
    },
  ];
  return (
    <>
      <ListTable
        name="tokens"
        query={usePage<TokenView>('/tokens', {})}
        columns={columns}
        keyOf={(token) => token.id}
        empty={t('noTokens')}
        filters={
          <Button type="primary" onClick={() => setCreating(true)}>
            {t('newToken')}
          </Button>
        }
      />
      {creating && <TokenDialog onClose={() => setCreating(false)} />}
    </>
  );
}

function TokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const can = useCan();
  const me = useMe();
  const showSecret = useShowSecret();
  const apps = useApps()?.map(({ name }) => ({ value: name }));
  const rights = useOptions(RIGHTS).filter(
    ({ value }) => value !== 'view' && (can(value) || me.apps.some(({ app }) => can(value, app))),
  );

  async function submit({ apps, user, ...rest }: NewTokenInput): Promise<void> {
    const body = { ...rest, apps: apps?.length ? apps : null, user: user || undefined };
    showSecret(await call<CreatedToken>('POST', '/tokens', { body }));
  }

  return (
    <FormDialog<NewTokenInput>
      title={t('newToken')}
      verb={c('create')}
      initial={{ rights: [], expiresIn: '90d' }}
      submit={submit}
      onClose={onClose}
    >
      <Form.Item name="name" label={c('name')} rules={[{ required: true }]}>
        <Input />
      </Form.Item>
      <Form.Item name="rights" label={t('rights')} extra={t('rightsHint')}>
        <Checkbox.Group options={rights} />
      </Form.Item>
      <Form.Item name="apps" label={t('apps')}>
        <Select mode="multiple" options={apps} placeholder={c('allApps')} />
      </Form.Item>
      <Form.Item name="expiresIn" label={t('expiresIn')}>
        <Select options={[7, 30, 90, 365].map((count) => ({ value: `${count}d`, label: t('days', { count }) }))} />
      </Form.Item>
      {can('admin') && (
        <Form.Item name="user" label={t('user')}>
          <Input placeholder={me.name} />
        </Form.Item>
      )}
    </FormDialog>
  );
}
