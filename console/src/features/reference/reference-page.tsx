import { Button } from 'antd';
import { type ReactNode, useState } from 'react';
import { apiUrl } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { TextFilter } from '../../shared/filters.tsx';
import { Loaded, Page, Panel, Snippet, type Tone } from '../../shared/page.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { useUrlState } from '../../shared/url-state.ts';
import { type Document, type Field, fieldsOf, type Operation, schemaIn, typeOf } from './openapi.ts';
import { useTexts } from './texts.ts';
import './reference.css';

const TONES: Record<string, Tone> = { GET: 'busy', POST: 'good', DELETE: 'bad' };

type Call = Operation & { method: string; path: string };

export default function ReferencePage(): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const tools = (
    <>
      <TextFilter name="text" label={c('search')} wide />
      <Button href={apiUrl('/openapi.json')}>OpenAPI</Button>
    </>
  );
  return (
    <Page title={t('reference')} summary={t('summary')} actions={tools}>
      <Loaded query={useGet<Document>('/openapi.json', {}, { every: false })}>{(api) => <Calls api={api} />}</Loaded>
    </Page>
  );
}

function Calls({ api }: { api: Document }): ReactNode {
  const [{ text = '' }] = useUrlState();
  const calls = Object.entries(api.paths)
    .flatMap(([path, byMethod]) =>
      Object.entries(byMethod).map(([method, call]) => ({ ...call, path, method: method.toUpperCase() })),
    )
    .filter(({ path, summary }) => `${path} ${summary}`.toLowerCase().includes(text.toLowerCase()));
  return [...new Set(calls.map((call) => call.tags?.[0]))].map((tag) => (
    <Panel key={String(tag)} title={tag} flush>
      {calls
        .filter((call) => call.tags?.[0] === tag)
        .map((call) => (
          <CallDetails key={call.method + call.path} api={api} call={call} />
        ))}
    </Panel>
  ));
}

function CallDetails({ api, call }: { api: Document; call: Call }): ReactNode {
  const t = useTexts();
  const [open, setOpen] = useState(false);
  const { method, path, parameters = [] } = call;
  const body = schemaIn(call.requestBody);
  const example = [
    `curl -X ${method} '${document.baseURI}${path.slice(1)}'`,
    '-H "Authorization: Bearer $BELFRY_TOKEN"',
    ...(body ? ["--json '{}'"] : []),
  ];
  const given = parameters.map((each) => ({
    ...each,
    name: `${each.name} (${each.in})`,
    type: typeOf(each.schema),
    description: each.description,
  }));
  return (
    <details className="call" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b className={`inked tone-${TONES[method] ?? 'warn'}`}>{method}</b>
        <code>{path}</code>
        <span className="quiet">{call.summary}</span>
      </summary>
      {open && (
        <div className="stack panel-body">
          <div>
            {call.description} <span className="chip">{`${t('right')}: ${call['x-right']}`}</span>
          </div>
          <Snippet text={example.join(' \\\n  ')} />
          <Fields title={t('parameters')} fields={given} />
          <Fields title={t('body')} fields={fieldsOf(api, body)} />
          <Fields title={t('answer')} fields={fieldsOf(api, schemaIn(Object.values(call.responses)[0]))} />
        </div>
      )}
    </details>
  );
}

function Fields({ title, fields }: { title: string; fields: Field[] }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      {fields.map(({ name, type, description }) => (
        <div key={name} className="call-field">
          <code>{name}</code>
          <code className="quiet">{type}</code>
          <span>{description}</span>
        </div>
      ))}
    </div>
  );
}
