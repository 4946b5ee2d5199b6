import type { ReactNode } from 'react';
import { Page, Panel } from '../../shared/page.tsx';
import { ConnectGuide } from './connect-guide.tsx';
import { useTexts } from './texts.ts';

export default function ConnectPage(): ReactNode {
  const t = useTexts();
  return (
    <Page title={t('connect')} trail={[{ label: t('executors'), to: '/executors' }]}>
      <Panel>
        <ConnectGuide />
      </Panel>
    </Page>
  );
}
