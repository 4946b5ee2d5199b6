import { Alert } from 'antd';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Page } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { IncidentTable } from './incident-table.tsx';
import { useTexts } from './texts.ts';
import { useChannels } from './use-channels.ts';

export default function IncidentsPage(): ReactNode {
  const t = useTexts();
  const remedy = useCan()('admin') && <Link to="/channels">{t('newChannel')}</Link>;
  return (
    <Page title={t('incidents')}>
      {useChannels().data?.length === 0 && <Alert type="warning" showIcon title={t('noChannels')} action={remedy} />}
      <IncidentTable />
    </Page>
  );
}
