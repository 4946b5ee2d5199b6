// Keeps imports running one way. The order is that of the table of folders in docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const rows = readFileSync('docs/architecture.md', 'utf8').matchAll(/^\| ((?:`(?:src|executor)\/[^`]*`(?:, )?)+) \|/gm);
const layers = [...rows].map(([, paths]) => paths.replaceAll('`', '').split(', '));
const layerOf = (file) => layers.findIndex((paths) => paths.some((path) => file.startsWith(path)));

// Types are left out, since they are gone when the program runs.
const IMPORT = /^(?:import|export) (?!type )[^;]*?from '(\.[^']+)'|\bimport\('(\.[^']+)'\)/gm;

const faults = [];
for (const folder of ['src', 'executor/src']) {
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  for (const file of files.filter((name) => name.endsWith('.ts') && !name.endsWith('.test.ts'))) {
    if (layerOf(file) < 0) faults.push(`${file} is in no folder of docs/architecture.md`);
    for (const [, statically, dynamically] of readFileSync(file, 'utf8').matchAll(IMPORT)) {
      const target = relative('.', join(dirname(file), statically ?? dynamically));
      if (layerOf(target) > layerOf(file)) faults.push(`${file} imports ${target}, which comes after it`);
    }
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
