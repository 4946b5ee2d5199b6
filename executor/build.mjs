// Builds the package as ESM and as CommonJS. `npm pack` runs this, with the tools of the checkout's root on its path.
import { execSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// TypeScript takes a declaration's module kind from the nearest package.json, so each build needs its own copy.
execSync('tsc', { stdio: 'inherit' });
cpSync('dist/esm', 'dist/cjs', { recursive: true });
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');

const shared = { bundle: true, packages: 'external', platform: 'node', target: 'node20', logLevel: 'warning' };
await build({ ...shared, format: 'esm', entryPoints: ['src/index.ts', 'src/agent/main.ts'], outdir: 'dist/esm' });
await build({ ...shared, format: 'cjs', entryPoints: ['src/index.ts'], outdir: 'dist/cjs' });
