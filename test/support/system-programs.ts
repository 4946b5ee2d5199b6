import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Debian asks this file before it starts a newly installed service, and 101 means no. */
const APT_INSTALL = `
  policy=/usr/sbin/policy-rc.d
  if [ ! -e $policy ]; then
    trap 'rm -f $policy' EXIT
    printf '#!/bin/sh\\nexit 101\\n' > $policy && chmod +x $policy
  fi
  export DEBIAN_FRONTEND=noninteractive
  install() { apt-get install -qy --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"; }
  install "$@" || { apt-get update -q && install "$@"; }`;

/** The full path of a command, which may be a path itself. Servers live in sbin, which not every PATH has. */
export function findProgram(command: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => resolve(folder, command)).find((path) => existsSync(path));
}

/** Runs an installer while no other test file does. Resolves to why it failed, if it did. */
export async function installAlone(command: string[]): Promise<string | undefined> {
  try {
    await run('flock', [join(tmpdir(), `belfry-install-${process.getuid?.()}.lock`), ...command], {
      maxBuffer: 2 ** 26,
    });
    return undefined;
  } catch (error) {
    return (error as Error).message.trim().split('\n').at(-1);
  }
}

export async function aptInstall(packages: string | string[]): Promise<string | undefined> {
  if (!findProgram('apt-get')) return 'there is no apt-get to install it with';
  const asRoot = process.getuid?.() === 0 ? [] : ['sudo', '-n'];
  return installAlone([...asRoot, 'sh', '-c', APT_INSTALL, 'sh', ...[packages].flat()]);
}

/** Says which tests cannot run here. In CI nothing may be left out. */
export function leaveOut(what: string, why = 'it could not be installed'): false {
  if (process.env.CI) throw new Error(`The tests need ${what}: ${why}`);
  process.stderr.write(`Leaving out the tests that need ${what}: ${why}\n`);
  return false;
}

/** Whether `command` can be run, after installing the Debian packages `apt` if it was missing. */
export async function ensureProgram({ command, apt }: { command: string; apt: string | string[] }): Promise<boolean> {
  if (findProgram(command)) return true;
  const failure = await aptInstall(apt);
  return findProgram(command) !== undefined || leaveOut(`${command} (Debian: ${[apt].flat().join(' ')})`, failure);
}
