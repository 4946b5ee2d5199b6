import { AutoComplete, Form, Input, Segmented, Select } from 'antd';
import type { ReactNode } from 'react';
import { useAll, useApps } from '../../../api/queries.ts';
import type { Executor, ScriptLanguage } from '../../../api/types.ts';
import { Code } from '../../../shared/code.tsx';
import { appPath } from '../../../shared/links.tsx';
import { Panel } from '../../../shared/page.tsx';
import { StepsField } from '../../workflows/steps-editor.tsx';
import { LANGUAGES } from '../policy-texts.ts';
import { useTexts } from '../texts.ts';
import { ACTIONS, type Draft } from './draft.ts';
import { PairsInput } from './pairs-input.tsx';
import { STARTERS } from './starters.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'].map((value) => ({ value }));
const REQUIRED = [{ required: true }];

export function ActionFields({ app, draft }: { app: string; draft: Draft }): ReactNode {
  const t = useTexts();
  const form = Form.useFormInstance();
  const { action } = draft.chosen;

  /** A starter gives way to another language's. What the user wrote never does. */
  function startScript(language: ScriptLanguage): void {
    const source = draft.script?.source;
    const untouched = !source || Object.values(STARTERS).includes(source);
    form.setFieldValue('script', { language, source: untouched ? STARTERS[language] : source });
  }

  const kinds = (
    <Form.Item name={['chosen', 'action']} noStyle>
      <Segmented
        aria-label={t('action')}
        options={ACTIONS.map((value) => ({ value, label: t(value) }))}
        onChange={(kind) => kind === 'script' && !draft.script && startScript('shell')}
      />
    </Form.Item>
  );

  return (
    <Panel title={t('action')} extra={kinds}>
      <div className="fields">
        {action === 'handler' && <HandlerField app={app} handler={draft.handler} />}
        {action === 'steps' && <StepsField />}
        {action === 'script' && (
          <>
            <Form.Item name={['script', 'language']} label={t('language')}>
              <Select
                options={Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))}
                onChange={startScript}
              />
            </Form.Item>
            <Form.Item name={['script', 'source']} className="whole">
              <Code label={t('source')} language={draft.script?.language ?? 'shell'} minHeight="200px" />
            </Form.Item>
          </>
        )}
        {action === 'http' && (
          <>
            <Form.Item name={['http', 'method']} label={t('method')}>
              <Select options={METHODS} placeholder="GET" />
            </Form.Item>
            <Form.Item name={['http', 'url']} label="URL" rules={REQUIRED} className="whole">
              <Input className="mono" placeholder="https://" />
            </Form.Item>
            <Form.Item name={['http', 'headers']} label={t('headers')} className="whole">
              <PairsInput />
            </Form.Item>
            <Form.Item name={['http', 'body']} label={t('body')} className="whole">
              <Input.TextArea className="mono" rows={3} />
            </Form.Item>
          </>
        )}
        <Form.Item name="param" label={t('param')} className="whole">
          <Input.TextArea className="mono" rows={2} />
        </Form.Item>
        <Form.Item name="template" label={t('template')} extra={t('templateHint')} className="whole">
          <Input.TextArea className="mono" rows={1} placeholder="date={{planned-1d:yyyy-MM-dd}}" />
        </Form.Item>
      </div>
    </Panel>
  );
}

/** XXL-JOB's executors do not say what they offer, so any name can be typed. */
function HandlerField({ app, handler }: { app: string; handler: string | undefined }): ReactNode {
  const t = useTexts();
  const enabled = useApps()?.some(({ name }) => name === app) ?? false;
  const executors = useAll<Executor>(`${appPath(app)}/executors`, {}, { enabled }).data ?? [];
  const offered = [...new Set(executors.flatMap(({ offers }) => offers?.handlers ?? []))].sort();
  const allSay = executors.length > 0 && executors.every(({ offers }) => offers);
  const unknown = allSay && handler && !offered.includes(handler);
  return (
    <Form.Item
      name="handler"
      label={t('handler')}
      rules={REQUIRED}
      className="whole"
      extra={unknown ? <span className="tone-warn inked">{t('unknownHandler')}</span> : t('handlerHint')}
    >
      <AutoComplete
        className="mono"
        options={offered.map((value) => ({ value }))}
        showSearch={{ filterOption: true }}
      />
    </Form.Item>
  );
}
