/** Form fields. Clients leave out, or send empty, whatever they have no use for, so the two mean the same. */
import { z } from 'zod';

export function orAbsent<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema);
}

const number = z.coerce.number('must be a whole number').int('must be a whole number');

/** Only a script's source may be longer. */
const MAX_TEXT = 256 * 1024;
const MAX_LISTED = 1000;

export const text = z.string().max(MAX_TEXT).default('');
export const id = orAbsent(number.min(1));
/** 0 or less stands for all. */
export const idOrAll = orAbsent(number.default(0));
export const count = orAbsent(number.min(0).default(0));
export const choice = orAbsent(number.optional());

export const commaList = text
  .transform((list) =>
    list
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  )
  .refine((items) => items.length <= MAX_LISTED, `may list at most ${MAX_LISTED}`);

/** From 3.3 the field is `ids[]`, which also holds exactly one. */
export const oneId = z.preprocess(
  (form: Record<string, unknown>) => ({ id: form.id ?? form['ids[]'] }),
  z.object({ id }),
);

/** 3.5 calls a job's description and a group's title `name`. */
export function alsoNamed<Form extends z.ZodType>(field: string, form: Form): z.ZodType<z.output<Form>> {
  return z.preprocess((given: Record<string, unknown>) => ({ [field]: given.name, ...given }), form);
}

export const idList = commaList.pipe(z.array(id) as z.ZodType<number[], string[]>);

export const MAX_PAGE = 10_000;

const position = orAbsent(number.min(0).optional());
const size = orAbsent(number.min(1).max(MAX_PAGE).optional());
export const paging = z.object({ start: position, length: size, offset: position, pagesize: size });

export function windowOf(form: z.output<typeof paging>): { offset: number; limit: number } {
  return { offset: form.start ?? form.offset ?? 0, limit: form.length ?? form.pagesize ?? 10 };
}
