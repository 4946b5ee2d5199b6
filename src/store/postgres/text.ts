/**
 * PostgreSQL's text cannot hold NUL. So NUL is stored as U+0001 U+0001, and U+0001 as U+0001 U+0002,
 * which keeps strings distinct and in the same order.
 */
export function escapeNul(text: string): string {
  if (!text.includes('\0') && !text.includes('\x01')) return text;
  return text.replaceAll('\x01', '\x01\x02').replaceAll('\0', '\x01\x01');
}

export function restoreNul(text: string): string {
  if (!text.includes('\x01')) return text;
  return text.replaceAll('\x01\x01', '\0').replaceAll('\x01\x02', '\x01');
}
