import type { ReactNode } from 'react';
import { Page } from '../../shared/page.tsx';
import { RunTable } from './run-table.tsx';
import { useTexts } from './texts.ts';

export default function RunsPage(): ReactNode {
  const t = useTexts();
  return (
    <Page title={t('runs')}>
      <RunTable />
    </Page>
  );
}
