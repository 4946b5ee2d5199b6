import { BulbOutlined, PlayCircleOutlined, PlusOutlined, ScheduleOutlined, SearchOutlined } from '@ant-design/icons';
import { Input, Modal } from 'antd';
import { type ComponentType, type KeyboardEvent, type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useList } from '../api/queries.ts';
import type { JobSummary } from '../api/types.ts';
import type { MenuEntry } from '../shared/feature.ts';
import { useSettled } from '../shared/filters.tsx';
import { jobPath, runPath } from '../shared/links.tsx';
import { usePreferences } from '../shared/preferences.tsx';
import { useSay } from '../shared/texts.ts';
import { useTexts } from './texts.ts';

interface Command {
  label: string;
  note?: string;
  icon: ComponentType;
  run(): unknown;
}

function useCommands(menu: MenuEntry[], text: string): Command[] {
  const t = useTexts();
  const say = useSay();
  const navigate = useNavigate();
  const { dark, prefer } = usePreferences();
  const asked = useSettled(text);
  const found = useList<JobSummary>('/jobs', { text: asked, limit: 8 }, { every: false, enabled: asked !== '' });
  const id = /^#?(\d{1,15})$/.exec(text)?.[1];

  const fixed = [
    ...menu.map(({ label, icon, path }) => ({ label: say(label), icon, run: () => navigate(path) })),
    { label: t('newJob'), icon: PlusOutlined, run: () => navigate('/jobs/new') },
    { label: t(dark ? 'toLight' : 'toDark'), icon: BulbOutlined, run: () => prefer({ dark: !dark }) },
  ];
  const jobs = text && asked === text && !found.isPlaceholderData ? found.data?.items : undefined;
  return [
    ...(id
      ? [{ label: t('openRun', { id }), icon: PlayCircleOutlined, run: () => navigate(runPath(Number(id))) }]
      : []),
    ...fixed.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase())),
    ...(jobs ?? []).map((job) => ({
      label: `${job.app} / ${job.name}`,
      note: job.description,
      icon: ScheduleOutlined,
      run: () => navigate(jobPath(job)),
    })),
  ];
}

export function Palette({ menu, onClose }: { menu: MenuEntry[]; onClose(): void }): ReactNode {
  const t = useTexts();
  const [text, setText] = useState('');
  const [at, setAt] = useState(0);
  const commands = useCommands(menu, text.trim());

  function choose(command: Command | undefined): void {
    if (!command) return;
    onClose();
    command.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter and the arrows also pick characters in a Chinese input method.
    if (event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: commands.length - 1 }[event.key];
    if (step) setAt((at + step) % commands.length || 0);
    else if (event.key === 'Enter') choose(commands[at]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal
      open
      closable={false}
      className="palette"
      title={t('find')}
      onCancel={onClose}
      footer={t('findHint')}
      transitionName=""
    >
      <Input
        autoFocus
        size="large"
        prefix={<SearchOutlined aria-hidden />}
        role="combobox"
        aria-label={t('find')}
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={commands[at] && `command-${at}`}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setAt(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id="commands" role="listbox" aria-label={t('find')}>
        {commands.map((command, index) => (
          <button
            key={command.label}
            id={`command-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            onPointerMove={() => setAt(index)}
            onClick={() => choose(command)}
          >
            <span aria-hidden>
              <command.icon />
            </span>
            {command.label}
            <span className="quiet clip">{command.note}</span>
          </button>
        ))}
      </div>
    </Modal>
  );
}
