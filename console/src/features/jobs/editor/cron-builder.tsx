import { Button, InputNumber, Select } from 'antd';
import type { ReactNode } from 'react';
import { DAY, useClock } from '../../../shared/time.tsx';
import { useTexts } from '../texts.ts';
import {
  type Choice,
  CRON_FIELDS,
  type CronField,
  choiceOf,
  fieldsOf,
  firstChoice,
  type Mode,
  withChoice,
} from './cron-fields.ts';

const PRESETS = [
  ['everyMinute', '0 * * * * ?'],
  ['hourly', '0 0 * * * ?'],
  ['nightly', '0 0 2 * * ?'],
  ['weekdays', '0 0 9 ? * 2-6'],
  ['monthly', '0 0 0 1 * ?'],
] as const;

/** Quartz counts weekdays from Sunday as 1, so this is its day 0. */
const A_SATURDAY = Date.UTC(2000, 0, 1);

export function CronBuilder({ value, onChange }: { value: string; onChange(value: string): void }): ReactNode {
  const t = useTexts();
  const fields = fieldsOf(value);
  return (
    <fieldset className="cron-builder stack tight" aria-label={t('builder')}>
      <div>
        {PRESETS.map(([name, expression]) => (
          <Button key={name} size="small" type="link" onClick={() => onChange(expression)}>
            {t(name)}
          </Button>
        ))}
      </div>
      {fields
        ? CRON_FIELDS.map((field, index) => (
            <FieldRow
              key={field.name}
              field={field}
              text={fields[index] ?? ''}
              onChange={(choice) => onChange(withChoice(fields, index, choice))}
            />
          ))
        : t('builderNeedsSix')}
    </fieldset>
  );
}

function FieldRow({
  field,
  text,
  onChange,
}: {
  field: CronField;
  text: string;
  onChange(choice: Choice): void;
}): ReactNode {
  const t = useTexts();
  const clock = useClock('UTC');
  const { mode, numbers } = choiceOf(text, field);
  const name = t(field.name);
  const modes: Mode[] = ['Any', 'List', 'Range', 'Step', ...(field.name === 'day' ? ['Last' as const] : [])];
  const options = Array.from({ length: field.max - field.min + 1 }, (_, step) => {
    const value = field.min + step;
    return { value, label: field.name === 'weekday' ? clock.weekday(A_SATURDAY + value * DAY) : String(value) };
  });
  const set = (index: number, value: number | null): unknown =>
    value !== null && onChange({ mode, numbers: numbers.with(index, value) });
  const one = (index: number, label: string): ReactNode => (
    <>
      <span className="quiet">{label}</span>
      <Select
        aria-label={`${name} ${label}`}
        options={options}
        value={numbers[index]}
        onChange={(value) => set(index, value)}
        showSearch
      />
    </>
  );

  return (
    <div className="row">
      <span>{name}</span>
      <Select<Mode>
        aria-label={name}
        value={mode}
        options={modes.map((value) => ({ value, label: t(`mode${value}`) }))}
        labelRender={() => t(`mode${mode}`)}
        onChange={(chosen) => onChange(firstChoice(chosen, field))}
      />
      {mode === 'List' && (
        <Select
          className="grow"
          mode="multiple"
          aria-label={`${name} ${t('modeList')}`}
          options={options}
          value={numbers}
          onChange={(chosen) => onChange({ mode, numbers: chosen })}
        />
      )}
      {(mode === 'Range' || mode === 'Step') && one(0, t('rangeFrom'))}
      {mode === 'Range' && one(1, t('rangeTo'))}
      {mode === 'Step' && (
        <>
          <span className="quiet">{t('stepEvery')}</span>
          <InputNumber
            aria-label={`${name} ${t('stepEvery')}`}
            min={1}
            max={field.max}
            precision={0}
            value={numbers[1]}
            onChange={(value) => set(1, value)}
          />
        </>
      )}
      {mode === 'Other' && <code>{text}</code>}
    </div>
  );
}
