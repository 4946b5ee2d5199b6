import { LeftOutlined, RightOutlined } from '@ant-design/icons';
import { Alert, Button, Checkbox } from 'antd';
import { type ReactNode, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { call } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { CalendarAnswer } from '../../api/types.ts';
import { useActions } from '../../shared/actions.ts';
import { JobLink } from '../../shared/links.tsx';
import { Facts, Loaded, Page, Panel, Pill } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { useUrlState } from '../../shared/url-state.ts';
import { covers, WEEK, withDayFlipped, withYear } from './day-kinds.ts';
import { ImportDialog } from './import-dialog.tsx';
import { calendarPath } from './paths.ts';
import { SettingsDialog } from './settings-dialog.tsx';
import { useTexts } from './texts.ts';
import { useWeekdayNames, YearView } from './year-view.tsx';

export default function CalendarPage(): ReactNode {
  const { calendar = '' } = useParams();
  const query = useGet<CalendarAnswer>(calendarPath(calendar));
  return <Loaded query={query}>{(saved) => <CalendarView key={saved.name} saved={saved} />}</Loaded>;
}

/** Only over the version that was edited. */
function save(calendar: CalendarAnswer): Promise<unknown> {
  return call('PUT', calendarPath(calendar.name), { body: calendar, headers: { 'if-match': `"${calendar.version}"` } });
}

function CalendarView({ saved }: { saved: CalendarAnswer }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const navigate = useNavigate();
  const mayEdit = useCan()('admin');
  const { act, confirm } = useActions();
  const [url, setUrl] = useUrlState();
  const [draft, setDraft] = useState<CalendarAnswer | null>(null);
  const [dialog, setDialog] = useState<'import' | 'settings' | null>(null);
  const calendar = draft ?? saved;
  const { name } = calendar;
  const year = Number(url.year) || new Date().getFullYear();

  function remove(): void {
    confirm({ title: t('deleteQuestion', { name }), verb: c('delete') }, () =>
      call('DELETE', calendarPath(name)).then(() => navigate('/calendars')),
    );
  }

  const actions = draft ? (
    <>
      <Button onClick={() => setDraft(null)}>{c('cancel')}</Button>
      <Button type="primary" onClick={() => act(() => save(draft).then(() => setDraft(null)))}>
        {c('save')}
      </Button>
    </>
  ) : (
    <>
      {!calendar.builtIn && (
        <Button danger disabled={calendar.jobCount > 0} onClick={remove}>
          {c('delete')}
        </Button>
      )}
      <Button onClick={() => setDialog('settings')}>{c('edit')}</Button>
      <Button type="primary" onClick={() => setDialog('import')}>
        {t('import')}
      </Button>
    </>
  );
  const yearControls = (
    <>
      {mayEdit && Array.isArray(calendar.years) && (
        <Checkbox
          checked={covers(calendar, year)}
          onChange={({ target }) => setDraft(withYear(calendar, year, target.checked))}
        >
          {t('complete', { year: `${year}` })}
        </Checkbox>
      )}
      <Button aria-label={t('previousYear')} icon={<LeftOutlined />} onClick={() => setUrl({ year: `${year - 1}` })} />
      <Button aria-label={t('nextYear')} icon={<RightOutlined />} onClick={() => setUrl({ year: `${year + 1}` })} />
    </>
  );
  return (
    <Page
      title={name}
      trail={[{ label: t('calendars'), to: '/calendars' }]}
      badges={calendar.builtIn && <Pill tone="idle">{t('builtIn')}</Pill>}
      summary={calendar.description || (calendar.builtIn && t('builtInAbout'))}
      actions={mayEdit && actions}
    >
      {!covers(calendar, year) && <Alert type="warning" showIcon title={t('noData', { year: `${year}` })} />}
      <Panel title={`${year}`} extra={yearControls}>
        <YearView
          calendar={calendar}
          year={year}
          onFlip={mayEdit ? (date) => setDraft(withDayFlipped(calendar, date)) : undefined}
        />
      </Panel>
      <Panel>
        <CalendarFacts calendar={calendar} />
      </Panel>
      {dialog === 'import' && <ImportDialog name={name} onClose={() => setDialog(null)} />}
      {dialog === 'settings' && <SettingsDialog calendar={calendar} save={save} onClose={() => setDialog(null)} />}
    </Page>
  );
}

function CalendarFacts({ calendar: { weekdays, years, blackouts, jobs } }: { calendar: CalendarAnswer }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const names = useWeekdayNames('short');
  const users = jobs.map(({ app, job }) => <JobLink key={`${app}/${job}`} app={app} name={job} />);
  return (
    <Facts
      of={[
        [t('weekdays'), names.filter((_, day) => weekdays.some((weekday) => weekday === WEEK[day])).join(' ')],
        [t('years'), Array.isArray(years) ? years.join(', ') || c('none') : t('everyYear')],
        [t('blackouts'), blackouts.map(({ from, to }) => `${from} – ${to}`).join(', ')],
        [t('usedBy'), users.length > 0 && <div className="row">{users}</div>],
      ]}
    />
  );
}
