/**
 * Lists take `limit` and `cursor` and answer `{items, next}`. A cursor holds the sort key of the last item shown.
 *
 * ```ts
 * const schema = { querystring: pageQuery.extend({ app: z.string() }), response: { 200: listOf(jobSchema) } };
 * const after = readCursor(request.query.cursor, z.string());
 * const rows = await query.where('name', '>', after ?? '').orderBy('name').limit(limit + 1).execute();
 * return pageOf(rows, limit, (row) => row.name, showJob);
 * ```
 */
import { z } from 'zod';
import { Problem } from '../../problem.ts';

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(2000).optional().describe('The `next` of the page before.'),
});

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page.') });
}

/** Fetch `limit + 1` rows: the extra one only shows that there is another page. `keyOf` returns any JSON value. */
export function pageOf<Row, Item>(
  rows: readonly Row[],
  limit: number,
  keyOf: (row: Row) => unknown,
  show: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map((row) => show(row)),
    next: last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString('base64url'),
  };
}

/** The key that `pageOf` put in the cursor, or undefined for the first page. */
export function readCursor<Key>(cursor: string | undefined, key: z.ZodType<Key>): Key | undefined {
  if (!cursor) return undefined;
  try {
    return key.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new Problem('invalid', 'invalid-cursor', 'cursor: must be the "next" of an earlier page', 'cursor');
  }
}
