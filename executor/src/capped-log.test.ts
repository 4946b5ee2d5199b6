import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OutputLines } from './agent/output-lines.ts';
import { CappedLog, MAX_LINE_LENGTH } from './capped-log.ts';

const SEEDED = { seed: 6, numRuns: 200 };

test('whenever it is read, a log is a true start and a true end, within its cap', () => {
  const steps = fc.array(fc.tuple(fc.nat(300), fc.boolean()), { minLength: 1, maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(steps, (writes) => {
      const log = new CappedLog({ start: 1000, end: 1000 });
      const lines = writes.map(([length], index) => `${index}`.padEnd(length, '.'));
      const stored = new Map();
      let lastGap = null;
      lines.forEach((line, index) => {
        log.write(line);
        if (!writes[index][1] && index < lines.length - 1) return;
        const start = log.takeStart();
        const { chunks, gap } = log.takeEnd();
        for (const chunk of [...start, ...chunks]) {
          for (const [offset, text] of chunk.text.split('\n').slice(0, -1).entries())
            stored.set(chunk.line + offset, text);
        }
        lastGap = gap ?? lastGap;
        for (let number = gap?.from; number <= gap?.through; number++) stored.delete(number);
      });
      const kept = lines
        .map((line, index) => [index + 1, line])
        .filter(([n]) => !(n >= lastGap?.from && n <= lastGap?.through));
      expect([...stored]).toEqual(kept);
      expect(stored.get(1)).toBe(lines[0]);
      expect(stored.get(lines.length)).toBe(lines.at(-1));
      expect([...stored.values()].join('').length).toBeLessThan(2000 + 2 * 17_000);
    }),
    SEEDED,
  );
});

test('a log over its cap says how many lines it left out', () => {
  const log = new CappedLog({ start: 1, end: 1 });
  for (let line = 1; line <= 100_000; line++) log.write(`line ${line}`);
  const lines = log.takeText().trimEnd().split('\n');
  const leftOut = Number(/^\[(\d+) lines are left out/.exec(lines.find((line) => line.startsWith('[')))[1]);
  expect([lines[0], lines.at(-1), lines.length - 1 + leftOut]).toEqual(['line 1', 'line 100000', 100_000]);
  expect(lines.length).toBeLessThan(5000);
});

test('a long line is wrapped between characters', () => {
  const log = new CappedLog({ start: 1e6, end: 1 });
  const line = `a${'😀'.repeat(MAX_LINE_LENGTH)}`;
  log.write(line);
  const text = log.takeText();
  expect(text.isWellFormed()).toBe(true);
  expect(text.split('\n')).toHaveLength(4);
  expect(text.replaceAll('\n', '')).toBe(line);
});

test("a script's output gives the same lines wherever its writes are split", () => {
  const texts = fc
    .array(fc.constantFrom('中', '😀', 'a', '\n', '\r\n'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 5 }), (text, size) => {
      const log = new CappedLog({ start: 1e6, end: 1 });
      const lines = new OutputLines('utf-8', (written) => log.write(written));
      const bytes = Buffer.from(text);
      for (let at = 0; at < bytes.length; at += size) lines.push(bytes.subarray(at, at + size));
      lines.end();
      expect(log.takeText()).toBe(text.replaceAll('\r', '').replace(/[^\n]$/u, '$&\n'));
    }),
    SEEDED,
  );
});
