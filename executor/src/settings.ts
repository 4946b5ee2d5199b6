/** Checks of the options that users pass, since JavaScript callers and environment variables have no compiler. */

export function required(name: string, value: string | undefined, hint = ''): string {
  if (typeof value !== 'string' || value.trim() === '') throw new TypeError(`The executor needs "${name}"${hint}.`);
  return value.trim();
}

export function wholeNumber(name: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `at least ${least}` : `from ${least} to ${most}`;
  throw new TypeError(`"${name}" must be a whole number, ${range}, not ${value}.`);
}

/** Reads one or more server addresses, in a list or separated by commas. The results have no slash at the end. */
export function serverUrls(name: string, value: string | readonly string[] | undefined, hint = ''): string[] {
  const texts = required(name, [value ?? []].flat().join(','), hint).split(',');
  return texts
    .map((text) => text.trim())
    .filter((text, index) => text !== '' || index === 0)
    .map((text) => {
      const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : null;
      if (!url) throw new TypeError(`"${name}" must be a URL that starts with http:// or https://, not "${text}".`);
      return url.origin + url.pathname.replace(/\/+$/, '');
    });
}
