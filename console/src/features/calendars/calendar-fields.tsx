import { Form, InputNumber, Select } from 'antd';
import type { ReactNode } from 'react';
import { useGet } from '../../api/queries.ts';
import type { CalendarSummary, List, ScheduleSpec } from '../../api/types.ts';
import { useCommonTexts, useOptions, useSay } from '../../shared/texts.ts';
import { DAYS_OFF, UNKNOWN_YEARS, useTexts } from './texts.ts';

/** The part of a job's form that names a calendar. */
export function CalendarFields({ schedule }: { schedule: ScheduleSpec }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const say = useSay();
  const daysOff = useOptions(DAYS_OFF);
  const unknownYears = useOptions(UNKNOWN_YEARS);
  const calendars = useGet<List<CalendarSummary>>('/calendars', {}, { every: false }).data?.items ?? [];
  const select = { allowClear: true, popupMatchSelectWidth: false };
  return (
    <>
      <Form.Item name={['schedule', 'calendar']} label={t('calendar')}>
        <Select {...select} options={calendars.map(({ name }) => ({ value: name }))} placeholder={c('none')} />
      </Form.Item>
      {schedule.calendar && (
        <>
          <Form.Item name={['schedule', 'dayOff']} label={t('dayOff')}>
            <Select {...select} options={daysOff} placeholder={say(DAYS_OFF.skip)} />
          </Form.Item>
          <Form.Item name={['schedule', 'workday']} label={t('workday')}>
            <InputNumber min={-31} max={31} precision={0} placeholder={t('workdayHint')} />
          </Form.Item>
          <Form.Item name={['schedule', 'unknownYear']} label={t('unknownYear')}>
            <Select {...select} options={unknownYears} placeholder={say(UNKNOWN_YEARS.miss)} />
          </Form.Item>
        </>
      )}
    </>
  );
}
