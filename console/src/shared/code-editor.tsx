/** CodeMirror, which is large: reach it through code.tsx. */
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { clike } from '@codemirror/legacy-modes/mode/clike';
import { groovy } from '@codemirror/legacy-modes/mode/groovy';
import { javascript } from '@codemirror/legacy-modes/mode/javascript';
import { powerShell } from '@codemirror/legacy-modes/mode/powershell';
import { python } from '@codemirror/legacy-modes/mode/python';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { yaml } from '@codemirror/legacy-modes/mode/yaml';
import { unifiedMergeView } from '@codemirror/merge';
import { tags } from '@lezer/highlight';
import CodeMirror, { EditorView } from '@uiw/react-codemirror';
import { type ReactNode, useMemo } from 'react';
import type { ScriptLanguage } from '../api/types.ts';
import { usePreferences } from './preferences.tsx';

const PHP_KEYWORDS = 'as break case catch class echo else elseif exit for foreach function if new return try use while';
const php = clike({ name: 'php', keywords: Object.fromEntries(PHP_KEYWORDS.split(' ').map((word) => [word, true])) });
const MODES = { shell, python, python2: python, node: javascript, php, powershell: powerShell, groovy, yaml };

const COLOURS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.meta], color: 'var(--odd-text)' },
    { tag: tags.string, color: 'var(--good-text)' },
    { tag: [tags.number, tags.definition(tags.variableName)], color: 'var(--warn-text)' },
    { tag: [tags.atom, tags.standard(tags.variableName), tags.attributeName], color: 'var(--busy-text)' },
    { tag: tags.comment, color: 'var(--quiet)', fontStyle: 'italic' },
  ]),
);
const SETUP = { foldGutter: false, autocompletion: false, syntaxHighlighting: false, highlightActiveLine: false };

export interface CodeProps {
  label: string;
  language: ScriptLanguage | 'yaml';
  value?: string;
  /** Without this it is read-only. */
  onChange?(value: string): void;
  /** Marks the differences from this text. */
  original?: string;
  minHeight?: string;
}

export default function CodeEditor({ label, language, value, onChange, original, minHeight }: CodeProps): ReactNode {
  const { dark } = usePreferences();
  const extensions = useMemo(
    () => [
      StreamLanguage.define(MODES[language]),
      COLOURS,
      EditorView.lineWrapping,
      EditorView.darkTheme.of(dark),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      original === undefined ? [] : unifiedMergeView({ original, mergeControls: false }),
    ],
    [language, label, original, dark],
  );
  return (
    <CodeMirror
      // A comparison reads its original once.
      key={original}
      className="code"
      theme="none"
      value={value}
      onChange={onChange}
      readOnly={!onChange}
      extensions={extensions}
      basicSetup={SETUP}
      indentWithTab={false}
      minHeight={minHeight}
      maxHeight="70vh"
    />
  );
}
