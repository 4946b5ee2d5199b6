/** Controls that keep their value in the URL, under `name`. */
import { SearchOutlined } from '@ant-design/icons';
import { Button, Input, Select } from 'antd';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useApps } from '../api/queries.ts';
import { useCommonTexts } from './texts.ts';
import { type UrlState, useUrlState } from './url-state.ts';

const TYPING_MS = 250;

/** The value, once it has stopped changing. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function TextFilter({ name, label, wide }: { name: string; label: string; wide?: boolean }): ReactNode {
  const [url, setUrl] = useUrlState();
  const applied = url[name] ?? '';
  const [text, setText] = useState(applied);
  const timer = useRef<number>(undefined);
  useEffect(() => {
    if (timer.current === undefined) setText(applied);
  }, [applied]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function type(value: string): void {
    setText(value);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      setUrl({ [name]: value });
    }, TYPING_MS);
  }

  return (
    <Input
      className={wide ? 'filter wide' : 'filter'}
      prefix={wide && <SearchOutlined aria-hidden />}
      placeholder={label}
      aria-label={label}
      value={text}
      onChange={(event) => type(event.target.value)}
      allowClear
    />
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  options: { value: string; label?: string }[];
  multiple?: boolean;
  /** Filters that depend on this one. */
  clears?: UrlState;
}

export function ChoiceFilter({ name, label, options, multiple, clears }: ChoiceProps): ReactNode {
  const [url, setUrl] = useUrlState();
  return (
    <Select<string | string[]>
      className="filter"
      placeholder={label}
      aria-label={label}
      mode={multiple ? 'multiple' : undefined}
      maxTagCount={1}
      options={options}
      value={multiple ? url[name]?.split(',') : url[name]}
      onChange={(value) => setUrl({ ...clears, [name]: value?.toString() })}
      showSearch={{ optionFilterProp: ['label', 'value'] }}
      popupMatchSelectWidth={false}
      allowClear
    />
  );
}

export function AppFilter(): ReactNode {
  const c = useCommonTexts();
  const options = (useApps() ?? []).map(({ name }) => ({ value: name }));
  return <ChoiceFilter name="app" label={c('allApps')} options={options} clears={{ job: undefined }} />;
}

export function ResetFilters({ names }: { names: readonly string[] }): ReactNode {
  const c = useCommonTexts();
  const [url, setUrl] = useUrlState();
  if (!names.some((name) => url[name])) return null;
  return (
    <Button type="link" onClick={() => setUrl(Object.fromEntries(names.map((name) => [name, undefined])))}>
      {c('reset')}
    </Button>
  );
}

export function pick<Name extends string>(url: UrlState, names: readonly Name[]): Record<Name, string | undefined> {
  return Object.fromEntries(names.map((name) => [name, url[name]])) as Record<Name, string | undefined>;
}
