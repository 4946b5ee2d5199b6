import { PlusOutlined } from '@ant-design/icons';
import { Button, Form, Input, Table } from 'antd';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { call } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { CalendarSummary, List } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { Loaded, Page, Panel, Pill } from '../../shared/page.tsx';
import { useCan } from '../../shared/session.ts';
import { useCommonTexts } from '../../shared/texts.ts';
import { calendarPath } from './paths.ts';
import { useTexts } from './texts.ts';

export default function CalendarsPage(): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const can = useCan();
  const navigate = useNavigate();
  const [creating, setCreating] = useState(false);
  const query = useGet<List<CalendarSummary>>('/calendars');

  async function create({ name, description }: { name: string; description?: string }): Promise<void> {
    await call('PUT', calendarPath(name), { body: { description, years: [] }, headers: { 'if-none-match': '*' } });
    void navigate(calendarPath(name));
  }

  const coverage = ({ noDataFrom, runningOut }: CalendarSummary): ReactNode =>
    noDataFrom ? (
      <Pill tone={runningOut ? 'warn' : 'good'}>{t('noDataFrom', { date: noDataFrom })}</Pill>
    ) : (
      t('everyYear')
    );
  const columns: [string, (calendar: CalendarSummary) => ReactNode][] = [
    [c('name'), ({ name }) => <Link to={calendarPath(name)}>{name}</Link>],
    [t('description'), ({ description, builtIn }) => description || (builtIn && t('builtInAbout'))],
    [t('years'), coverage],
    [t('usedBy'), ({ jobCount }) => t('jobCount', { count: jobCount })],
  ];
  const newButton = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)}>
      {t('newCalendar')}
    </Button>
  );
  return (
    <Page title={t('calendars')} summary={t('about')} actions={can('admin') && newButton}>
      <Loaded query={query}>
        {({ items }) => (
          <Panel flush>
            <Table<CalendarSummary>
              rowKey="name"
              size="middle"
              pagination={false}
              dataSource={items}
              columns={columns.map(([title, render]) => ({ key: title, title, render }))}
            />
          </Panel>
        )}
      </Loaded>
      {creating && (
        <FormDialog title={t('newCalendar')} verb={c('create')} submit={create} onClose={() => setCreating(false)}>
          <Form.Item name="name" label={c('name')} rules={[{ required: true }]}>
            <Input maxLength={64} />
          </Form.Item>
          <Form.Item name="description" label={t('description')}>
            <Input />
          </Form.Item>
        </FormDialog>
      )}
    </Page>
  );
}
