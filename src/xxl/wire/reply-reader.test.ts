import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyReader } from './reply-reader.ts';

const SEEDED = { seed: 1, numRuns: 300 };

/** Feeds bytes through one buffer that is overwritten after each read, as a socket does. */
function feed(reader: ReplyReader, bytes: Buffer, pieceSize: number) {
  const buffer = Buffer.alloc(pieceSize);
  for (let at = 0; at < bytes.length; at += pieceSize) {
    const result = reader.read(buffer, bytes.copy(buffer, 0, at, at + pieceSize), 10_000);
    buffer.fill(0);
    if (result !== null) return result;
  }
  return null;
}

test('successive replies read the same however they are framed, split or repeated', () => {
  const message = fc.oneof(fc.constantFrom('busy', 'idle'), fc.string({ unit: 'grapheme', minLength: 1 }));
  const replies = fc.array(fc.tuple(message, fc.boolean(), fc.constantFrom(1, 7, 50, 4096, 4096)));
  const property = fc.property(replies, (all) => {
    const reader = new ReplyReader();
    for (const [msg, chunked, pieceSize] of all) {
      const body = JSON.stringify({ code: 500, msg });
      const size = Buffer.byteLength(body);
      const rest = chunked
        ? `Transfer-Encoding: chunked\r\n\r\n${size.toString(16)}\r\n${body}\r\n0\r\n\r\n`
        : `content-length: ${size}\r\n\r\n${body}`;
      const reply = feed(reader, Buffer.from(`HTTP/1.1 200 OK\r\n${rest}`), pieceSize);
      expect(reply).toMatchObject({ reusable: true, answer: { code: 500, message: msg } });
    }
  });
  fc.assert(property, SEEDED);
});

test('broken framing neither hangs, throws nor reads as an executor’s answer', () => {
  const pieces = ['Content-Length: ', 'Transfer-Encoding: chunked', '\r\n', '\r\n\r\n', '-3', '0', '1.5', 'x', 'ff'];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { size: 'medium' }), (parts) => {
    const reader = new ReplyReader();
    const result = feed(reader, Buffer.from(`HTTP/1.1 200 OK\r\n${parts.join('')}`), 4096) ?? reader.end();
    expect(result?.kind === 'reply' ? result.answer.code : null).toBeNull();
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});
