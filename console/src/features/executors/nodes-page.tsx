import type { ReactNode } from 'react';
import { LIVE_MS } from '../../api/queries.ts';
import type { Node } from '../../api/types.ts';
import { type Column, ListTable, usePage } from '../../shared/list-table.tsx';
import { Chips, Page, Pill } from '../../shared/page.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { Ago, useClock } from '../../shared/time.tsx';
import { TOLERATED_LAG_MS, TOLERATED_SKEW_MS } from './health.ts';
import { useTexts } from './texts.ts';

function troubleOf({ lagMs, clockSkewMs }: Node): 'behind' | 'skewed' | null {
  if (lagMs > TOLERATED_LAG_MS) return 'behind';
  return Math.abs(clockSkewMs) > TOLERATED_SKEW_MS ? 'skewed' : null;
}

export default function NodesPage(): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const clock = useClock();
  const query = usePage<Node>('/nodes', {}, { every: LIVE_MS });
  const columns: Column<Node>[] = [
    {
      key: 'state',
      title: c('state'),
      width: 120,
      render: (node) => <Pill tone={troubleOf(node) ? 'bad' : 'good'}>{t(troubleOf(node) ?? 'healthy')}</Pill>,
    },
    {
      key: 'node',
      title: t('node'),
      render: (node) => {
        const trouble = troubleOf(node);
        return (
          <>
            <b>{node.host}</b> <span className="quiet">pid {node.pid}</span>
            <div className="quiet">{trouble && t(`${trouble}Advice`)}</div>
          </>
        );
      },
    },
    { key: 'lag', title: t('lag'), render: (node) => clock.duration(node.lagMs) },
    { key: 'skew', title: t('skew'), minor: true, render: (node) => clock.duration(Math.abs(node.clockSkewMs)) },
    { key: 'version', title: t('version'), minor: true, render: (node) => node.version },
    { key: 'started', title: t('started'), minor: true, render: (node) => <Ago at={node.startedAt} /> },
    { key: 'apps', title: t('apps'), width: '36%', minor: true, render: (node) => <Chips of={node.apps} /> },
  ];
  return (
    <Page title={t('nodes')} summary={t('nodesSummary')}>
      <ListTable name="nodes" query={query} columns={columns} keyOf={(node) => node.id} />
    </Page>
  );
}
