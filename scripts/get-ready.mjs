// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work alone on a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUILT = 'dist/.built';
const SOURCES = ['src', 'executor/src', 'console/src'].filter((folder) => existsSync(folder));

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
const run = (command) => execSync(command, { stdio: 'inherit' });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) run('npm ci --include=dev');

const builtAt = changedAt(BUILT);
if (SOURCES.flatMap(filesIn).some((file) => changedAt(file) > builtAt)) {
  run('npm run build');
  writeFileSync(BUILT, '');
}
