// Programs that XXL-JOB's community has published, installed on demand into .cache/.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { freePort } from './free-port.ts';
import { aptInstall, installAlone, leaveOut } from './system-programs.ts';

const CACHE = fileURLToPath(new URL('../../.cache', import.meta.url));
const SOURCES = fileURLToPath(new URL('../community', import.meta.url));

/** The folder of these packages, or false. A mark is made last, so that a broken install is tried again. */
async function ensure(packages: string[], script: string) {
  const folder = join(CACHE, packages.join('_').replace(/[^\w.-]+/g, '-'));
  if (existsSync(join(folder, 'installed'))) return folder;
  const steps = `to=$1; shift; [ -e "$to/installed" ] || { ${script} && touch "$to/installed"; }`;
  const failure = await installAlone(['sh', '-c', steps, 'sh', folder, ...packages]);
  return failure === undefined ? folder : leaveOut(packages.join(' '), failure);
}

/** A virtual environment with these packages from PyPI. */
export async function ensurePython(...packages: string[]) {
  if (await installAlone(['python3', '-c', 'import ensurepip'])) await aptInstall('python3-venv');
  return ensure(packages, 'python3 -m venv "$to" && "$to/bin/pip" install -q "$@"');
}

export function ensureNpm(...packages: string[]) {
  return ensure(packages, 'mkdir -p "$to" && npm install --prefix "$to" --ignore-scripts --no-audit "$@"');
}

/** A folder that goes when the test ends. */
export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'belfry-community-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts one of the executors in test/community, for the rest of the test. */
export async function startCommunityExecutor(
  kind: 'python' | 'node',
  packages: string,
  { admin, app, token }: { admin: string; app: string; token: string },
) {
  const [command, file] =
    kind === 'python' ? [join(packages, 'bin/python'), 'executor.py'] : [process.execPath, 'executor.mjs'];
  const child = spawn(command, [join(SOURCES, file)], {
    cwd: await scratchFolder(),
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PACKAGES: packages, ADMIN: admin, APP: app, TOKEN: token, PORT: `${await freePort()}`, LC_ALL: 'C.UTF-8' },
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
}
