/** What a job file says in place of a value. It cannot be taken for a shell's variable or a template. */

/** Also matches what other tools use, so that it can be refused. A second dollar sign makes it plain text. */
const PLACEHOLDER = /(\$?)(\$\{\{\s*((?:values?|vars|env|secrets?)\.[^\s{}]*)\s*\}\})/gi;

/** `lookUp` is given the name with its prefix, such as `values.region`. */
export function fillValues(text: string, lookUp: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (_all, escaped: string, placeholder: string, name: string) =>
    escaped ? placeholder : lookUp(name),
  );
}

/** Writes text so that `fillValues` gives it back. */
export function escapeValues(text: string): string {
  return text.replace(PLACEHOLDER, (all) => `$${all}`);
}
