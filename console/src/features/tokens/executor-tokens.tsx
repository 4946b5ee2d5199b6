import { Button, Form, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import type { CreatedExecutorToken, ExecutorTokenView, NewExecutorTokenInput } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath } from '../../shared/links.tsx';
import { type Column, ListTable, usePage } from '../../shared/list-table.tsx';
import { Pill } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { Time } from '../../shared/time.tsx';
import { useShowSecret } from './show-secret.tsx';
import { useTexts } from './texts.ts';
import { Tokenless } from './tokenless.tsx';

/** An app's own tokens, or without an app the shared ones. */
export function ExecutorTokens({ app }: { app?: string }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const can = useCan();
  const { confirm } = useActions();
  const showSecret = useShowSecret();
  const [rotating, setRotating] = useState(false);
  const target = `${app ? appPath(app) : ''}/executor-tokens`;
  const query = usePage<ExecutorTokenView>(target, {});
  const revoke = (title: string, what: string): void =>
    confirm({ title, consequence: t('revokeEffect'), verb: t('revoke') }, () => call('DELETE', what));

  const columns: Column<ExecutorTokenView>[] = [
    {
      key: 'state',
      title: c('state'),
      render: ({ id, expiresAt, weak }) => (
        <span className="row">
          #{id}
          <Pill tone={expiresAt ? 'warn' : 'good'}>{t(expiresAt ? 'ending' : 'current')}</Pill>
          {weak && <Pill tone="bad">{t('weak')}</Pill>}
        </span>
      ),
    },
    { key: 'by', title: t('createdBy'), minor: true, render: (token) => token.createdBy },
    { key: 'created', title: c('created'), minor: true, render: (token) => <Time at={token.createdAt} /> },
    { key: 'expires', title: t('expires'), render: (token) => <Time at={token.expiresAt} /> },
    {
      key: 'actions',
      title: c('actions'),
      align: 'right',
      render: ({ id }) => (
        <Button
          size="small"
          type="link"
          danger
          onClick={() => revoke(t('revokeQuestion', { name: `#${id}` }), `${target}/${id}`)}
        >
          {t('revoke')}
        </Button>
      ),
    },
  ];
  const tools = (
    <>
      <Button onClick={() => setRotating(true)}>{t('rotate')}</Button>
      {app && can('admin') && Boolean(query.data?.items.length) && (
        <Button onClick={() => revoke(t('backToShared'), target)}>{t('backToShared')}</Button>
      )}
      <span className="quiet">{t(app ? 'ownIntro' : 'sharedIntro')}</span>
    </>
  );
  return (
    <>
      <ListTable
        name="executor-tokens"
        query={query}
        columns={columns}
        keyOf={(token) => token.id}
        filters={tools}
        empty={app && t('usesShared')}
      />
      {app && <Tokenless app={app} />}
      {rotating && (
        <FormDialog<NewExecutorTokenInput>
          title={t('rotate')}
          verb={c('create')}
          initial={{ overlap: '1d' }}
          submit={(body) => call<CreatedExecutorToken>('POST', target, { body }).then(showSecret)}
          onClose={() => setRotating(false)}
        >
          <Form.Item name="overlap" label={t('overlap')} extra={t('overlapHint')} rules={[{ required: true }]}>
            <Input />
          </Form.Item>
        </FormDialog>
      )}
    </>
  );
}
