import { z } from 'zod';

export const instant = z.iso.datetime({
  offset: true,
  error: 'must be an ISO 8601 time with an offset, such as 2027-01-31T02:00:00Z (in a URL, write + as %2B)',
});

/** A number in a path or a query. */
export const wholeNumber = z.coerce.number().int().min(1);

export const flag = z.stringbool();

export const listQuery = z.strictObject({
  limit: wholeNumber.max(1000).default(50),
  cursor: z.string().max(2048).optional().describe('The `next` of the page before.'),
});

export interface List<Item> {
  items: Item[];
  next: string | null;
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<List<z.output<Item>>> {
  return z.object({
    items: z.array(item),
    next: z.string().nullable().describe('The cursor of the next page. Only null, not a short page, ends the list.'),
  });
}

export const noContent = z.null().describe('Done.');
