/** Turns an app's jobs into the text of a job file, and of the scripts beside it. */
import { stringify } from 'yaml';
import type { Definition } from '../api/apply/schemas.ts';
import type { ScriptLanguage } from '../links/link.ts';
import { escapeValues } from './placeholders.ts';

export interface ExportedApp {
  app: string;
  basis: string;
  jobs: Definition[];
}

type Script = { language: ScriptLanguage; source: string };
type Action = { script?: Script; steps?: Record<string, Action> };

const EXTENSIONS: Record<ScriptLanguage, string> = {
  shell: '.sh',
  python: '.py',
  python2: '.py',
  node: '.js',
  php: '.php',
  powershell: '.ps1',
  groovy: '.groovy',
};

/** File systems allow 255 bytes, and a character may take four. */
const MAX_STEM = 56;

export function toYaml(value: unknown): string {
  // Quoted also where a YAML 1.1 tool would take the text for something else, as with `no`.
  const options = { lineWidth: 0, aliasDuplicateObjects: false, compat: 'yaml-1.1' };
  return stringify(value, (_key, item) => (typeof item === 'string' ? escapeValues(item) : item), options);
}

/** One YAML document, with its scripts in it. */
export function jobFile({ app, basis, jobs }: ExportedApp): string {
  return toYaml({ app, exported: basis, jobs: new Map(jobs.map(({ name, spec }) => [name, spec])) });
}

/** The contents of a folder, by path: a file for each app, and its scripts in a folder of the same name. */
export function jobFolder(apps: readonly ExportedApp[]): Map<string, string> {
  const files = new Map<string, string>();
  const taken = new Set<string>();

  /** A path that every file system allows, and that is the only one of its kind even where case is ignored. */
  function freePath(folder: string, name: string, extension: string): string {
    const stem = [...name.replace(/[^\p{L}\p{N}_.-]|^\.|\.$/gu, '_')].slice(0, MAX_STEM).join('');
    for (let copy = 1; ; copy++) {
      const path = `${folder}${stem}${copy > 1 ? `-${copy}` : ''}${extension}`;
      if (taken.size < taken.add(path.toLowerCase()).size) return path;
    }
  }

  function moveScripts(action: Action, folder: string, name: string): object {
    const { script, steps } = action;
    if (steps) {
      const moved = Object.entries(steps).map(([step, spec]) => [step, moveScripts(spec, folder, `${name}.${step}`)]);
      return { ...action, steps: Object.fromEntries(moved) };
    }
    // A script file is read without its carriage returns and byte order mark, so one that has them stays in the YAML.
    if (!script || /\r|^\ufeff/.test(script.source)) return action;
    const file = freePath(folder, name, EXTENSIONS[script.language]);
    files.set(file, script.source);
    return { ...action, script: { language: script.language, file } };
  }

  for (const app of apps) {
    const path = freePath('', app.app, '.yaml');
    const folder = path.replace(/\.yaml$/, '/');
    const jobs = app.jobs.map((job) => ({ ...job, spec: { ...moveScripts(job.spec, folder, job.name) } }));
    files.set(path, jobFile({ ...app, jobs }));
  }
  return files;
}
