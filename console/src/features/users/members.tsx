import { Button, Checkbox, Form, Input, Select } from 'antd';
import { type ReactNode, useState } from 'react';
import { call, path } from '../../api/client.ts';
import { useAll, useApps, useGet } from '../../api/queries.ts';
import type { MemberView, UserDetail } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath } from '../../shared/links.tsx';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts, useOptions, useSay } from '../../shared/texts.ts';
import { APP_ROLES, useTexts } from './texts.ts';

const memberPath = ({ app, user }: MemberView): string => path`/apps/${app}/members/${user}`;

export function Members({ app }: { app: string }): ReactNode {
  return (
    <Loaded query={useAll<MemberView>(`${appPath(app)}/members`)}>
      {(all) => <Grants grants={all} of={{ app }} />}
    </Loaded>
  );
}

export function AppsOfUser({ user }: { user: string }): ReactNode {
  return (
    <Loaded query={useGet<UserDetail>(path`/users/${user}`)}>
      {({ apps }) => <Grants grants={apps} of={{ user }} />}
    </Loaded>
  );
}

/** The roles in one app, or of one user. */
function Grants({ grants, of }: { grants: MemberView[]; of: { app?: string; user?: string } }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const say = useSay();
  const mayChange = useCan()('own', of.app);
  const { confirm } = useActions();
  const [editing, setEditing] = useState<Partial<MemberView> | null>(null);
  const remove = (grant: MemberView): void =>
    confirm({ title: t('removeQuestion', { user: grant.user, app: grant.app }), verb: t('remove') }, () =>
      call('DELETE', memberPath(grant)),
    );
  const add = mayChange && (
    <Button onClick={() => setEditing({ ...of, role: 'viewer' })}>{t(of.app ? 'addMember' : 'addToApp')}</Button>
  );

  return (
    <Panel extra={add} flush>
      {grants.length === 0 && <div className="empty">{of.app ? c('nothing') : t('noApps')}</div>}
      <ul className="items">
        {grants.map((grant) => (
          <li key={`${grant.app} ${grant.user} ${grant.via}`} className="row">
            <span className="grow">
              <b>{of.app ? grant.user : grant.app}</b> <span className="quiet">{of.app && grant.title}</span>
            </span>
            {grant.scripts && <span className="chip">{t('scripts')}</span>}
            {grant.via === 'group' && <span className="chip">{t('viaGroup')}</span>}
            {say(APP_ROLES[grant.role])}
            {mayChange && grant.via === 'hand' && (
              <span>
                <Button size="small" type="link" onClick={() => setEditing(grant)}>
                  {c('edit')}
                </Button>
                <Button size="small" type="link" danger onClick={() => remove(grant)}>
                  {t('remove')}
                </Button>
              </span>
            )}
          </li>
        ))}
      </ul>
      {editing && <GrantDialog grant={editing} onClose={() => setEditing(null)} />}
    </Panel>
  );
}

function GrantDialog({ grant, onClose }: { grant: Partial<MemberView>; onClose(): void }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const apps = useApps()?.map(({ name }) => ({ value: name }));
  return (
    <FormDialog<MemberView>
      title={t('role')}
      initial={grant}
      submit={(given) => call('PUT', memberPath(given), { body: { role: given.role, scripts: given.scripts } })}
      onClose={onClose}
    >
      <Form.Item name="user" label={t('userName')} rules={[{ required: true }]}>
        <Input disabled={Boolean(grant.user)} />
      </Form.Item>
      <Form.Item name="app" label={c('app')} rules={[{ required: true }]}>
        <Select options={apps} disabled={Boolean(grant.app)} showSearch />
      </Form.Item>
      <Form.Item name="role" label={t('role')} extra={t('roleHint')}>
        <Select options={useOptions(APP_ROLES)} />
      </Form.Item>
      <Form.Item name="scripts" valuePropName="checked">
        <Checkbox>{t('scripts')}</Checkbox>
      </Form.Item>
    </FormDialog>
  );
}
