/** A form's values without the empty ones, since an empty field means its default. */
export function filled<Values extends object>(values: Values): Values {
  const isEmpty = (value: unknown): boolean => (Array.isArray(value) ? value.length === 0 : (value ?? '') === '');
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isEmpty(value))) as Values;
}
