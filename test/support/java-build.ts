import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ensureProgram, installAlone } from './system-programs.ts';

export const JAVA_VERSIONS = ['2.2.0', '2.4.2', '3.3.2'] as const;
export type JavaVersion = (typeof JAVA_VERSIONS)[number] | '2.0.2' | '2.1.2';

export const speaksHessian = (version: JavaVersion) => version < '2.2';

const SOURCES = fileURLToPath(new URL('../java', import.meta.url));
const CACHE = fileURLToPath(new URL('../../.cache/java', import.meta.url));
const RESOLVE = 'org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies';

/** Whether the tests that need Java can run. Pass its negation to `describe.skipIf`. */
export async function ensureJava() {
  return (
    (await ensureProgram({ command: 'javac', apt: 'default-jdk-headless' })) &&
    (await ensureProgram({ command: 'mvn', apt: 'maven' }))
  );
}

/** The class path of the test executor for one version of xxl-job-core, built unless the same sources have been. */
export async function javaClassPath(version: JavaVersion) {
  const pom = join(SOURCES, 'pom.xml');
  const sources = [
    'TestExecutor.java',
    `api-${version < '2.3' ? '2.2' : '2.3'}/Api.java`,
    `naming-${speaksHessian(version) ? '2.0' : '2.2'}/Naming.java`,
  ].map((name) => join(SOURCES, name));
  const hash = createHash('sha256');
  for (const file of [pom, ...sources]) hash.update(await readFile(file));
  const folder = join(CACHE, `${version}-${hash.digest('hex').slice(0, 12)}`);
  if (!existsSync(folder)) {
    // Test files run in parallel, so each builds aside and the first to finish moves its build into place.
    await mkdir(CACHE, { recursive: true });
    const draft = await mkdtemp(`${folder}-draft-`);
    try {
      const settings = [`-Dxxl.version=${version}`, `-DoutputDirectory=${draft}`];
      const failure = await installAlone(['mvn', '-B', '-q', '-f', pom, ...settings, RESOLVE]);
      if (failure !== undefined) throw new Error(`Maven could not resolve xxl-job-core ${version}: ${failure}`);
      await promisify(execFile)('javac', [
        '-encoding',
        'UTF-8',
        '-proc:none',
        '-cp',
        join(draft, '*'),
        '-d',
        draft,
        ...sources,
      ]);
      await rename(draft, folder).catch((error) => {
        if (!existsSync(folder)) throw error;
      });
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return [folder, join(folder, '*')].join(delimiter);
}
