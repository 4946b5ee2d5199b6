import { Problem } from '../../../problem.ts';
import { parseInstant, wallText } from '../../../schedule/instant.ts';
import { zoneNamed } from '../../../schedule/zone.ts';
import type { Row } from './source.ts';

/** XXL-JOB stores local times with no zone. Null if there is none, or it cannot be read. */
export function instantIn(written: Row[string], zone: string): number | null {
  try {
    return written ? parseInstant(written, zone) : null;
  } catch (error) {
    if (error instanceof Problem) return null;
    throw error;
  }
}

export function writtenTime(instant: number, zone: string): string {
  const second = Math.floor(instant / 1000);
  return wallText(second + zoneNamed(zone).spanAt(second).offset).replace('T', ' ');
}
