import type { ReactNode } from 'react';
import { Page } from '../../shared/page.tsx';
import { AuditTable } from './audit-table.tsx';
import { useTexts } from './texts.ts';

export default function AuditPage(): ReactNode {
  const t = useTexts();
  return (
    <Page title={t('audit')}>
      <AuditTable />
    </Page>
  );
}
