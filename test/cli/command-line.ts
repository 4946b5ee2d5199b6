// Runs the built command as users do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ADMIN_TOKEN, BIN } from '../support/belfry.ts';

/** A folder with these files, for the length of the test. */
export function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'belfry-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export function environmentFor(url: string, more: Record<string, string> = {}) {
  return { PATH: `${process.env.PATH}`, TZ: 'Asia/Shanghai', BELFRY_URL: url, BELFRY_TOKEN: ADMIN_TOKEN, ...more };
}

/** Resolves when the command has ended. `output` fills meanwhile. */
export function belfry(url: string, args: string[], { cwd = tmpdir(), env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: environmentFor(url, env) });
  const output = { stdout: '', stderr: '' };
  child.stdin.end(input);
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  onTestFinished(() => void child.kill());
  return Object.assign(
    once(child, 'close').then(([code]) => ({ code, ...output })),
    { output },
  );
}
