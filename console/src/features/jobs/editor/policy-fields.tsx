import { Checkbox, Form, Input, InputNumber, Select } from 'antd';
import type { ReactNode } from 'react';
import type { JobSpec } from '../../../api/types.ts';
import { Panel } from '../../../shared/page.tsx';
import { useOptions, useSay } from '../../../shared/texts.ts';
import { LOGS, MISFIRES, OVERLAPS, ROUTE_EFFECTS, ROUTES } from '../policy-texts.ts';
import { useTexts } from '../texts.ts';
import type { Draft } from './draft.ts';
import { PairsInput } from './pairs-input.tsx';

export function PolicyFields({ draft }: { draft: Draft }): ReactNode {
  const t = useTexts();
  const say = useSay();
  const { route = 'round-robin', retry } = draft;
  // A workflow has these on its steps.
  const hidden = draft.chosen.action === 'steps';
  return (
    <Panel title={t('policies')}>
      <div className="fields">
        <Form.Item
          name="route"
          hidden={hidden}
          label={t('route')}
          extra={ROUTE_EFFECTS[route] && say(ROUTE_EFFECTS[route])}
        >
          <Select options={useOptions(ROUTES)} placeholder={say(ROUTES['round-robin'])} />
        </Form.Item>
        <Form.Item name="shards" hidden={hidden} label={t('shards')}>
          <InputNumber min={1} precision={0} placeholder="1" disabled={route === 'broadcast'} />
        </Form.Item>
        <Form.Item name="parallel" hidden={hidden} label={t('parallel')}>
          <InputNumber min={1} precision={0} />
        </Form.Item>
        <Form.Item name="concurrency" label={t('concurrency')}>
          <ConcurrencyInput />
        </Form.Item>
        <Form.Item name="overlap" label={t('overlap')}>
          <Select options={useOptions(OVERLAPS)} placeholder={say(OVERLAPS.queue)} />
        </Form.Item>
        <Form.Item name="queue" label={t('queue')}>
          <InputNumber min={0} precision={0} placeholder="100" />
        </Form.Item>
        <Form.Item name="misfire" label={t('misfire')}>
          <Select options={useOptions(MISFIRES)} placeholder={say(MISFIRES.once)} />
        </Form.Item>
        <Form.Item name="grace" label={t('grace')}>
          <Input placeholder="1m" />
        </Form.Item>
        <Form.Item name="timeout" label={t('timeout')}>
          <Input placeholder={t('durationHint')} />
        </Form.Item>
        <Form.Item name="logs" hidden={hidden} label={t('logs')}>
          <Select options={useOptions(LOGS)} placeholder={say(LOGS.failures)} />
        </Form.Item>
        <Form.Item name={['retry', 'times']} hidden={hidden} label={t('retries')}>
          <InputNumber min={0} precision={0} placeholder="0" />
        </Form.Item>
        {Boolean(retry?.times) && !hidden && (
          <>
            <Form.Item name={['retry', 'delay']} label={t('retryDelay')}>
              <Input placeholder="10s" />
            </Form.Item>
            <Form.Item name={['retry', 'backoff']} label={t('backoff')}>
              <InputNumber min={1} placeholder="1" />
            </Form.Item>
            <Form.Item name={['retry', 'lost']} valuePropName="checked" className="whole">
              <Checkbox>{t('retryLost')}</Checkbox>
            </Form.Item>
          </>
        )}
        <Form.Item name="items" hidden={hidden} label={t('items')} className="whole">
          <Select mode="tags" placeholder={t('itemsHint')} open={false} suffixIcon={null} />
        </Form.Item>
        <Form.Item name="then" label={t('children')} className="whole">
          <Select mode="tags" placeholder={t('childrenHint')} open={false} suffixIcon={null} />
        </Form.Item>
        <Form.Item name="labels" hidden={hidden} label={t('labels')} className="whole">
          <PairsInput />
        </Form.Item>
      </div>
    </Panel>
  );
}

type Concurrency = JobSpec['concurrency'] | null;

function ConcurrencyInput(props: { id?: string; value?: Concurrency; onChange?(value: Concurrency): void }): ReactNode {
  const t = useTexts();
  const { id, value, onChange } = props;
  const perExecutor = value === 'per-executor';
  return (
    <>
      <InputNumber
        id={id}
        min={1}
        precision={0}
        placeholder="1"
        disabled={perExecutor}
        value={perExecutor ? null : value}
        onChange={onChange}
      />
      <Checkbox checked={perExecutor} onChange={({ target }) => onChange?.(target.checked ? 'per-executor' : 1)}>
        {t('perExecutor')}
      </Checkbox>
    </>
  );
}
