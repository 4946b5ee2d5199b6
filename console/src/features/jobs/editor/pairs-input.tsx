import { DeleteOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, Input } from 'antd';
import { type ReactNode, useState } from 'react';
import { useCommonTexts } from '../../../shared/texts.ts';
import { useTexts } from '../texts.ts';

type Pairs = Record<string, string>;

/** Names and values. A row stays on screen while its name is empty, but is not part of the value. */
export function PairsInput({ value, onChange }: { value?: Pairs; onChange?(value: Pairs): void }): ReactNode {
  const t = useTexts();
  const c = useCommonTexts();
  const [rows, setRows] = useState(Object.entries(value ?? {}));

  function change(next: [string, string][]): void {
    setRows(next);
    onChange?.(Object.fromEntries(next.filter(([name]) => name !== '')));
  }

  return (
    <div className="stack tight">
      {rows.map(([name, text], index) => (
        <div key={index} className="pair">
          <Input
            aria-label={c('name')}
            placeholder={c('name')}
            value={name}
            onChange={({ target }) => change(rows.with(index, [target.value, text]))}
          />
          <Input
            aria-label={t('value')}
            placeholder={t('value')}
            value={text}
            onChange={({ target }) => change(rows.with(index, [name, target.value]))}
          />
          <Button icon={<DeleteOutlined />} aria-label={c('delete')} onClick={() => change(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <div>
        <Button type="dashed" icon={<PlusOutlined aria-hidden />} onClick={() => change([...rows, ['', '']])}>
          {t('add')}
        </Button>
      </div>
    </div>
  );
}
