/** Between the store's values and those of the API. */
import type { Slice } from '../../store/queries/reader.ts';
import type { Page } from '../http/paging.ts';

export function iso(time: number): string;
export function iso(time: number | null | undefined): string | null;
export function iso(time: number | null | undefined): string | null {
  return time === null || time === undefined ? null : new Date(time).toISOString();
}

export function epochMs(instant: string | undefined): number | undefined {
  return instant === undefined ? undefined : Date.parse(instant);
}

/** A cursor that `readCursor` turns back into the key. */
export function cursorOf(key: unknown): string | null {
  return key === null ? null : Buffer.from(JSON.stringify(key)).toString('base64url');
}

export function pageOfSlice<Row, Item>({ rows, next }: Slice<Row, unknown>, show: (row: Row) => Item): Page<Item> {
  return { items: rows.map((row) => show(row)), next: cursorOf(next) };
}
