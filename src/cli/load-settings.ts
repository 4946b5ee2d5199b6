import { readSettings, type Settings } from '../settings.ts';
import { hasXxlSettings } from '../xxl/settings/presence.ts';
import type { Translation } from '../xxl/settings/translate.ts';

/** Belfry's settings, with XXL-JOB's where it has none, so that every command finds the database that the server does. */
export async function loadSettings(flags: Record<string, unknown>): Promise<{ settings: Settings; xxl?: Translation }> {
  const launch = { args: process.argv, env: process.env, cwd: process.cwd() };
  const xxl = hasXxlSettings(launch) ? (await import('../xxl/settings/translate.ts')).translate(launch) : undefined;
  return { settings: readSettings(flags, process.env, xxl?.fallbacks), xxl };
}
