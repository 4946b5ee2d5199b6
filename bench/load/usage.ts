/** What processes cost, from Linux's /proc. */
import { readFileSync } from 'node:fs';

const TICK_MS = 10;

export interface Usage {
  /** With its children's, since PostgreSQL has one for each session. */
  readonly cpuMs: number;
  readonly rssMb: number;
  readonly peakRssMb: number;
}

/** Null for a process that has gone. */
export function usageOf(pid: number, { withChildren = true } = {}): Usage | null {
  try {
    const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
    const megabytes = (field: string): number =>
      Math.round(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read('status'))?.[1]) / 1024);
    // Its own user and system time, and those of its children that have ended.
    const ticks = (read('stat').split(') ').at(-1) ?? '').split(' ').slice(11, withChildren ? 15 : 13);
    const children = withChildren ? (read(`task/${pid}/children`).match(/\d+/g) ?? []) : [];
    const times = [
      ...ticks.map((count) => Number(count) * TICK_MS),
      ...children.map((child) => usageOf(Number(child))?.cpuMs ?? 0),
    ];
    return { cpuMs: times.reduce((sum, ms) => sum + ms), rssMb: megabytes('VmRSS'), peakRssMb: megabytes('VmHWM') };
  } catch {
    return null;
  }
}
