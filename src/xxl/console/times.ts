import { wallText } from '../../schedule/instant.ts';
import { zoneNamed } from '../../schedule/zone.ts';

/** As rows have it up to XXL-JOB 3.4.0: the one form of theirs that names its zone. */
export function rowTime(time: number | null | undefined): string | null {
  return time === null || time === undefined ? null : new Date(time).toISOString().replace('Z', '+00:00');
}

/** `yyyy-MM-dd HH:mm:ss` */
export function localTime(time: number, zone: string): string {
  const second = Math.floor(time / 1000);
  return wallText(second + zoneNamed(zone).spanAt(second).offset).replace('T', ' ');
}
