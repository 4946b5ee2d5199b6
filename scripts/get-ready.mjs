// Installs and builds whatever is missing or stale, so that `npm start`, `npm test`, `npm pack` and an install from a
// git URL each work alone on a fresh clone.
import { execSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUILT = 'dist/.built';
const SOURCES = ['src', 'executor/src', 'console/src'];

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
// Standard output is left to the command that was asked for, such as `npm pack --silent`.
const run = (command) => execSync(command, { stdio: ['inherit', 2, 2] });

// npm hands its own flags down, so those of a global install or a dry run are turned off.
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --global=false --dry-run=false');
}

const builtAt = changedAt(BUILT);
if (SOURCES.flatMap(filesIn).some((file) => changedAt(file) > builtAt)) {
  run('npm run build --global=false');
  writeFileSync(BUILT, '');
}
