import { useQuery } from '@tanstack/react-query';
import { Button, Form, Select } from 'antd';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import type { TokenlessView } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { appPath } from '../../shared/links.tsx';
import { Pill, Trouble } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useTexts } from './texts.ts';

/** The networks from which an app admits executors that have no token. */
export function Tokenless({ app }: { app: string }): ReactNode {
  const t = useTexts();
  const can = useCan();
  const [editing, setEditing] = useState(false);
  const target = `${appPath(app)}/tokenless`;
  const { data, error } = useQuery({ queryKey: [target], queryFn: () => call<TokenlessView>('GET', target) });
  if (!data) return <Trouble error={error} />;
  return (
    <div className="row" style={{ marginTop: 16 }}>
      <span className="quiet">{t(data.networks.length > 0 ? 'tokenlessFrom' : 'tokenlessNone')}</span>
      {data.networks.map((network) => (
        <Pill key={network} tone="warn">
          {network}
        </Pill>
      ))}
      {can('admin') && <Button onClick={() => setEditing(true)}>{t('tokenlessEdit')}</Button>}
      {editing && (
        <FormDialog<TokenlessView>
          title={t('tokenlessEdit')}
          initial={data}
          submit={(body) => call('PUT', target, { body })}
          onClose={() => setEditing(false)}
        >
          <Form.Item name="networks" label={t('networks')} extra={t('networksHint')}>
            <Select mode="tags" open={false} suffixIcon={null} tokenSeparators={[',', '，', ' ']} />
          </Form.Item>
        </FormDialog>
      )}
    </div>
  );
}
