export const MAX_RESULT_CHARACTERS = 50_000;

/** Cuts an overlong text so that it fits, and ends it with a note that says so. */
export function cutTo(text: string | null, limit: number): string | null {
  if (text === null || text.length <= limit) return text;
  const note = `… (cut: it had ${text.length} characters)`;
  return storableText(text.slice(0, limit - note.length)) + note;
}

/** Replaces what a database would refuse: NULs and halves of surrogate pairs. */
export function storableText(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}

/** A handler's output, of any JSON type, as a result's message. Nothing is refused: it is cut and cleaned. */
export function resultText(output: unknown, limit = MAX_RESULT_CHARACTERS): string | null {
  if (output === undefined || output === null || output === '') return null;
  return cutTo(storableText(asText(output)), limit);
}

function asText(output: unknown): string {
  if (typeof output === 'string') return output;
  try {
    return JSON.stringify(output);
  } catch {
    // JSON.parse accepts deeper nesting than JSON.stringify can write.
    return '(a message nested too deeply to show)';
  }
}
