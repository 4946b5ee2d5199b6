import { Button, Checkbox, Form, Input } from 'antd';
import type { ReactNode } from 'react';
import type { CalendarAnswer } from '../../api/types.ts';
import { FormDialog } from '../../shared/form-dialog.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { WEEK } from './day-kinds.ts';
import { useTexts } from './texts.ts';
import { useWeekdayNames } from './year-view.tsx';

interface SettingsDialogProps {
  calendar: CalendarAnswer;
  save(calendar: CalendarAnswer): Promise<unknown>;
  onClose(): void;
}

export function SettingsDialog({ calendar, save, onClose }: SettingsDialogProps): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const names = useWeekdayNames('short');
  return (
    <FormDialog<CalendarAnswer>
      title={t('definition')}
      initial={calendar}
      submit={(values) => save({ ...calendar, ...values })}
      onClose={onClose}
    >
      <Form.Item name="description" label={t('description')}>
        <Input />
      </Form.Item>
      <Form.Item name="weekdays" label={t('weekdays')}>
        <Checkbox.Group options={WEEK.map((value, day) => ({ value, label: names[day] }))} />
      </Form.Item>
      <Form.Item label={t('blackouts')} extra={t('blackoutHint')}>
        <Form.List name="blackouts">
          {(rows, { add, remove }) => (
            <div className="stack tight">
              {rows.map(({ key, name }) => (
                <div key={key} className="row">
                  {(['from', 'to'] as const).map((end) => (
                    <Form.Item key={end} name={[name, end]} noStyle>
                      <Input className="grow" aria-label={t(end)} placeholder={t(end)} />
                    </Form.Item>
                  ))}
                  <Button onClick={() => remove(name)}>{c('delete')}</Button>
                </div>
              ))}
              <Button type="dashed" onClick={() => add({})}>
                {t('addBlackout')}
              </Button>
            </div>
          )}
        </Form.List>
      </Form.Item>
    </FormDialog>
  );
}
