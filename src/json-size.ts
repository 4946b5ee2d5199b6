/** Parsing and validating cost time per value, on the thread that fires jobs, so input is counted first. */

/** Every value but the first follows a comma or an opening bracket that is outside any string. */
export function hasTooManyValues(json: string, most: number): boolean {
  if (json.length <= most) return false;
  let values = 0;
  let inString = false;
  for (let at = 0; at < json.length && values <= most; at++) {
    const character = json[at];
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === ',' || character === '[' || character === '{')) values++;
  }
  return values > most;
}

/** The same count, for a part of what has been parsed. It takes any depth. */
export function holdsTooManyValues(parsed: unknown, most: number): boolean {
  const values = [parsed];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const item of Object.values(value)) if (values.push(item) > most + 1) return true;
  }
  return false;
}
