// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders of job files
/** What a job file says in place of a value. Neither form can be taken for a shell's variable or a template. */

/** Stands for a secret that an export left on the server. */
export const KEPT = '${{ kept }}';

/** A second dollar sign makes it plain text. */
const VALUE = /(\$?)(\$\{\{\s*values\.([^\s{}]*)\s*\}\})/g;

export function fillValues(text: string, lookUp: (name: string) => string): string {
  return text.replace(VALUE, (_all, escaped: string, placeholder: string, name: string) =>
    escaped ? placeholder : lookUp(name),
  );
}

/** Writes text so that `fillValues` gives it back. */
export function escapeValues(text: string): string {
  return text.replace(VALUE, (all) => `$${all}`);
}
