import { PlusOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { AppFilter } from '../../shared/filters.tsx';
import { Page } from '../../shared/page.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { ExecutorTable } from './executor-table.tsx';
import { useTexts } from './texts.ts';

export default function ExecutorsPage(): ReactNode {
  const t = useTexts();
  const navigate = useNavigate();
  const [{ app }] = useUrlState();
  const connect = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => navigate('/executors/connect')}>
      {t('connect')}
    </Button>
  );
  return (
    <Page title={t('executors')} actions={connect}>
      <ExecutorTable app={app} filters={<AppFilter />} />
    </Page>
  );
}
