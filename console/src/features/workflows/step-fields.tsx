import { Button, Form, Input, Select } from 'antd';
import type { ReactNode } from 'react';
import { useCommonTexts, useOptions, useSay } from '../../shared/texts.ts';
import {
  BLANK_ACTIONS,
  type DraftStep,
  type DraftSteps,
  kindOf,
  statedNeeds,
  withName,
  withStep,
} from './step-edits.ts';
import { STEP_KINDS, useTexts, WHENS } from './texts.ts';

interface StepFieldsProps {
  steps: DraftSteps;
  name: string;
  onChange(steps: DraftSteps): void;
  onRename(name: string): void;
}

/** The settings that shape the graph. The others are in the YAML. */
export function StepFields({ steps, name, onChange, onRename }: StepFieldsProps): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const say = useSay();
  const step = steps[name] ?? {};
  const kind = kindOf(step);
  const others = Object.keys(steps).flatMap((value) => (value === name ? [] : { value }));
  const set = (change: DraftStep): void => onChange(withStep(steps, name, change));

  function rename(to: string): void {
    if (!to || to in steps) return;
    onChange(withName(steps, name, to));
    onRename(to);
  }

  const field = (id: string, label: string, control: (id: string) => ReactNode): ReactNode => (
    <Form.Item label={label} htmlFor={`step-${id}`}>
      {control(`step-${id}`)}
    </Form.Item>
  );
  const text = (key: 'handler' | 'job' | 'wait' | 'if' | 'template', label: string, hint?: string): ReactNode =>
    field(key, label, (id) => (
      <Input
        id={id}
        className="mono"
        placeholder={hint}
        value={step[key]}
        onChange={({ target }) => set({ [key]: target.value || (key === kind ? '' : undefined) })}
      />
    ));
  const kinds = useOptions(STEP_KINDS);
  const whens = useOptions(WHENS);

  return (
    <fieldset className="fields step-fields" aria-label={t('step')}>
      {field('name', c('name'), (id) => (
        <Input
          id={id}
          defaultValue={name}
          onBlur={({ target }) => rename(target.value.trim())}
          onPressEnter={(event) => {
            event.preventDefault();
            event.currentTarget.blur();
          }}
        />
      ))}
      {field('kind', t('kind'), (id) => (
        <Select
          id={id}
          options={kinds}
          value={kind}
          onChange={(to) => set({ [kind]: undefined, [to]: BLANK_ACTIONS[to] })}
        />
      ))}
      {kind === 'script' || kind === 'http' ? (
        <Form.Item label={say(STEP_KINDS[kind])}>{t('inYaml')}</Form.Item>
      ) : (
        text(kind, say(STEP_KINDS[kind]), { handler: '', job: 'ledger/post', wait: t('waitHint') }[kind])
      )}
      {field('needs', t('needs'), (id) => (
        <Select
          id={id}
          mode="multiple"
          options={others}
          value={statedNeeds(step)}
          onChange={(needs) => set({ needs })}
        />
      ))}
      {field('when', t('when'), (id) => (
        <Select id={id} options={whens} value={step.when ?? 'success'} onChange={(when) => set({ when })} />
      ))}
      {text('if', t('condition'), 'steps.list.output.count > 0')}
      {field('each', t('each'), (id) => (
        <Select id={id} allowClear options={others} value={step.each} onChange={(each) => set({ each })} />
      ))}
      {text('template', t('template'), '{{steps.list.output}}')}
      <div className="whole">
        <Button danger onClick={() => onChange(withName(steps, name, undefined))}>
          {t('removeStep')}
        </Button>
      </div>
    </fieldset>
  );
}
