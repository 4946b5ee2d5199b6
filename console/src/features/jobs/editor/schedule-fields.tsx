import { Alert, DatePicker, Form, Input, Segmented, Select } from 'antd';
import type { Dayjs } from 'dayjs';
import { type ReactNode, useState } from 'react';
import type { ScheduleSpec } from '../../../api/types.ts';
import { useSettled } from '../../../shared/filters.tsx';
import { Panel, Trouble } from '../../../shared/page.tsx';
import { usePreferences } from '../../../shared/preferences.tsx';
import { useServer } from '../../../shared/session.ts';
import { useClock, useZoneOptions } from '../../../shared/time.tsx';
import { CalendarFields } from '../../calendars/calendar-fields.tsx';
import { useTexts } from '../texts.ts';
import { usePreview } from '../use-preview.ts';
import { CronBuilder } from './cron-builder.tsx';
import { type Draft, SCHEDULE_KINDS, scheduleIn } from './draft.ts';

export function ScheduleFields({ draft }: { draft: Draft }): ReactNode {
  const t = useTexts();
  const form = Form.useFormInstance();
  const zones = useZoneOptions();
  const serverZone = useServer()?.zone;
  const kind = draft.chosen.schedule;
  const schedule = scheduleIn(draft);
  const tomorrow = useClock()
    .full(Date.now() + 86_400_000)
    .slice(0, 10);

  const field = (name: keyof ScheduleSpec, label: string, hint: string): ReactNode => (
    <Form.Item
      name={['schedule', name]}
      label={label}
      rules={[{ required: name === kind }]}
      className={name === 'cron' ? 'whole' : undefined}
    >
      <Input className={name === 'cron' ? 'mono' : undefined} placeholder={hint} spellCheck={false} />
    </Form.Item>
  );
  const kinds = (
    <Form.Item name={['chosen', 'schedule']} noStyle>
      <Segmented
        aria-label={t('schedule')}
        options={[...SCHEDULE_KINDS, 'none' as const].map((value) => ({ value, label: t(value) }))}
      />
    </Form.Item>
  );

  return (
    <Panel title={t('schedule')} extra={kinds}>
      {kind === 'none' || !schedule ? (
        <span className="quiet">{t('noSchedule')}</span>
      ) : (
        <div className="schedule">
          <div className="fields">
            {kind === 'cron' && field('cron', t('expression'), '0 0 2 * * ?')}
            {kind === 'cron' && (
              <div className="whole">
                <CronBuilder
                  value={String(schedule.cron ?? '0 0 0 * * ?')}
                  onChange={(cron) => form.setFields([{ name: ['schedule', 'cron'], value: cron, errors: [] }])}
                />
              </div>
            )}
            {kind === 'every' && field('every', t('everyLabel'), t('durationHint'))}
            {kind === 'every' && field('from', t('from'), `${tomorrow}T00:00`)}
            {kind === 'delay' && field('delay', t('delayLabel'), t('durationHint'))}
            {kind === 'at' && field('at', t('atLabel'), `${tomorrow}T09:00`)}
            <Form.Item name={['schedule', 'zone']} label={t('zone')}>
              <Select options={zones} placeholder={serverZone} showSearch allowClear />
            </Form.Item>
            {field('start', t('start'), 'YYYY-MM-DD')}
            {field('end', t('end'), 'YYYY-MM-DD')}
            {field('jitter', t('jitter'), t('durationHint'))}
            {kind !== 'delay' && <CalendarFields schedule={schedule} />}
          </div>
          {schedule[kind] !== undefined && <SchedulePreview schedule={schedule} />}
        </div>
      )}
    </Panel>
  );
}

function SchedulePreview({ schedule }: { schedule: ScheduleSpec }): ReactNode {
  const t = useTexts();
  const clock = useClock();
  const { zone } = usePreferences();
  const [after, setAfter] = useState<Dayjs | null>(null);
  const typed = JSON.parse(useSettled(JSON.stringify(schedule)));
  const { data, error } = usePreview(typed, after ? clock.fromPicker(after) : undefined);
  return (
    <section className="schedule-preview stack tight" aria-label={t('nextFires')}>
      <Trouble error={error} />
      {data && !error && (
        <>
          <h3>{data.description}</h3>
          {data.warnings.map((warning) => (
            <Alert key={warning} type="warning" showIcon title={warning} />
          ))}
          <div className="quiet">
            {t('nextFires')} · {zone}
          </div>
          <ol>
            {data.fires.map((at) => (
              <li key={at} className="row between">
                <time dateTime={at}>{clock.full(at)}</time>
                <span className="quiet">{clock.weekday(at)}</span>
              </li>
            ))}
          </ol>
        </>
      )}
      <DatePicker
        size="small"
        placeholder={t('previewAfter')}
        aria-label={t('previewAfter')}
        value={after}
        onChange={setAfter}
      />
    </section>
  );
}
