import { Alert, Empty, Select, Table } from 'antd';
import type { ReactNode } from 'react';
import { useGet } from '../../api/queries.ts';
import type { Comparison } from '../../api/types.ts';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { Time } from '../../shared/time.tsx';
import { useUrlState } from '../../shared/url-state.ts';
import { Figures } from './figures.tsx';
import { type MovingApp, useTexts } from './texts.ts';

type Difference = Comparison['jobs'][number];

export function Shadow({ apps }: { apps: MovingApp[] }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const [{ app }, setUrl] = useUrlState();
  const names = apps.filter(({ stage, source }) => stage === 'shadow' && source).map(({ name }) => name);
  const name = names.find((each) => each === app) ?? names[0];
  const query = useGet<Comparison>('/migration/shadow', { name }, { enabled: name !== undefined });
  if (name === undefined) return <Empty description={t('noShadow')} />;
  const options = names.map((value) => ({ value }));
  return (
    <div className="stack">
      <Select
        aria-label={c('app')}
        showSearch
        value={name}
        options={options}
        onChange={(app) => setUrl({ app })}
        style={{ maxWidth: 320 }}
      />
      <Loaded query={query}>{(comparison) => <Compared {...comparison} />}</Loaded>
    </div>
  );
}

function Compared({ from, matched, onlyHere, onlyThere, jobs }: Comparison): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const side = ({ count, first }: Difference['onlyHere']): ReactNode =>
    count > 0 && (
      <>
        <b>{count}</b> · <Time at={first[0] ?? null} />
      </>
    );
  return (
    <>
      <Panel
        title={
          <>
            {t('since')} <Time at={from} />
          </>
        }
      >
        <Figures
          of={[
            [t('both'), matched],
            [t('onlyHere'), onlyHere],
            [t('onlyThere'), onlyThere],
          ]}
        />
      </Panel>
      {jobs.length === 0 ? (
        <Alert type={matched > 0 ? 'success' : 'info'} showIcon title={t(matched > 0 ? 'agrees' : 'nothingDue')} />
      ) : (
        <Panel flush>
          <Table<Difference>
            rowKey="job"
            size="middle"
            dataSource={jobs}
            pagination={{ hideOnSinglePage: true, defaultPageSize: 50 }}
            columns={[
              { title: c('job'), dataIndex: 'job' },
              { title: t('onlyHere'), dataIndex: 'onlyHere', render: side },
              { title: t('onlyThere'), dataIndex: 'onlyThere', render: side },
            ]}
          />
        </Panel>
      )}
    </>
  );
}
