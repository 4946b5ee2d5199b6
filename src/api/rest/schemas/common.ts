import { z } from 'zod';
import { pageQuery } from '../../http/paging.ts';

export type { Page as List } from '../../http/paging.ts';

export const instant = z.iso
  .datetime({
    offset: true,
    abort: true,
    error: 'must be an ISO 8601 time with an offset, such as 2027-01-31T02:00:00Z (in a URL, write + as %2B)',
  })
  // An offset can carry a time into a year that could not be written back in UTC.
  .refine((text) => /^\d{4}-/.test(new Date(text).toISOString()), 'must be within the years 0 to 9999 in UTC');

/** A number in a path or a query. */
export const wholeNumber = z.coerce.number().int().min(1);

export const flag = z.stringbool();

/** Strict, since a misspelt filter would otherwise quietly match everything. */
export const listQuery = z.strictObject(pageQuery.shape);

export const noContent = z.null().describe('Done.');

/** The key in the cursor of a list that is ordered by app. */
export const appAndName = z.tuple([z.int32(), z.string()]);
