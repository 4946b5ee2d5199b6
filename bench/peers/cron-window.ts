/** XXL-JOB's schedules have no start or end, so a window must be spelled in cron's seconds and minutes. */
import { planWindow, type Window, type WindowShape } from '../load/window.ts';

const MINUTE_MS = 60_000;

export function planCronWindow(earliest: number, shape: WindowShape): Window {
  const { seconds, every } = shape;
  if (60 % every !== 0 || seconds % every !== 0) throw new Error('--every must divide both 60 and --seconds.');
  if (seconds > 60 && (seconds % 60 !== 0 || seconds > 1800)) {
    throw new Error('Above 60, --seconds must be whole minutes, 30 at most.');
  }
  const window = planWindow(earliest, shape);
  const fits = (window.start % MINUTE_MS) + seconds * 1000 <= MINUTE_MS;
  return fits ? window : planWindow(Math.ceil(window.start / MINUTE_MS) * MINUTE_MS, shape);
}

export function cronOf({ start, end, every }: Window, phaseMs: number): string {
  const minutes = Array.from({ length: Math.ceil((end - start) / MINUTE_MS) }, (_, minute) =>
    new Date(start + minute * MINUTE_MS).getMinutes(),
  );
  const count = Math.min(end - start, MINUTE_MS) / every;
  const seconds = Array.from({ length: count }, (_, fire) => ((start % MINUTE_MS) + phaseMs + fire * every) / 1000);
  return `${every === 1000 && count > 1 ? `${seconds[0]}-${seconds.at(-1)}` : seconds} ${minutes} * * * ?`;
}
