/** Tells whether there are any settings of XXL-JOB's. It is the one file here that every start loads. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** What a process was started with. */
export interface Launch {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
}

/** Where Spring looks for its files, and their endings. The first wins. */
export const FOLDERS = ['config', '.'];
export const ENDINGS = ['.properties', '.yml', '.yaml'];
export const USUAL_LOG_HOME = '/data/applogs';

/** No flag of Belfry's has a dot in its name. */
export const isSpringFlag = (arg: string): boolean => /^--([\w-]+\.[^=\s]+|LOG_HOME)(=|$)/.test(arg);

export const isSpringVariable = (name: string): boolean =>
  /^((spring|xxl[._]job|server[._]servlet)[._].+|server[._](port|address|context.?path)|LOG_HOME)$/i.test(name);

export function isLogVolumeMounted(): boolean {
  return existsSync(USUAL_LOG_HOME) && statSync(USUAL_LOG_HOME).dev !== statSync('/').dev;
}

export function hasXxlSettings({ args, env, cwd }: Launch): boolean {
  return (
    args.some(isSpringFlag) ||
    Boolean(env.PARAMS || env.JAVA_OPTS?.includes('-D')) ||
    Object.keys(env).some(isSpringVariable) ||
    FOLDERS.some((folder) => ENDINGS.some((ending) => existsSync(join(cwd, folder, `application${ending}`)))) ||
    isLogVolumeMounted()
  );
}
