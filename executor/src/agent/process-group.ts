import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 50;

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** Ends a process that leads a group, and all the group: TERM, then KILL for whatever outlasts the grace period. */
export async function endGroup(pid: number, graceMs: number): Promise<void> {
  if (!HAS_PROCESS_GROUPS) {
    await new Promise((resolve) => execFile('taskkill', ['/pid', String(pid), '/t', '/f'], resolve));
    return;
  }
  const killAt = performance.now() + graceMs;
  for (let alive = signalGroup(pid, 'SIGTERM'); alive; alive = signalGroup(pid, 0)) {
    if (performance.now() >= killAt) {
      signalGroup(pid, 'SIGKILL');
      return;
    }
    await sleep(POLL_MS);
  }
}

/** False if no process of the group is left to signal. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
