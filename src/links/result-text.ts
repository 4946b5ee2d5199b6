export const MAX_RESULT_CHARACTERS = 50_000;

/** Replaces what a database would refuse: NULs and halves of surrogate pairs. */
export function storableText(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}

/** A handler's output, of any JSON type, as a result's message. Nothing is refused: it is cut and cleaned. */
export function resultText(output: unknown): string | null {
  if (output === undefined || output === null || output === '') return null;
  return storableText(asText(output).slice(0, MAX_RESULT_CHARACTERS));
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
