import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCron } from '../../../../../src/schedule/cron/parse.ts';
import { type Choice, CRON_FIELDS, choiceOf, fieldsOf, withChoice } from './cron-fields.ts';

const edits = fc.nat(CRON_FIELDS.length - 1).chain((index) => {
  const { min, max } = CRON_FIELDS[index];
  const value = fc.integer({ min, max });
  const choice = fc.oneof<fc.Arbitrary<Choice>[]>(
    fc.constant({ mode: 'Any', numbers: [] }),
    fc.uniqueArray(value, { minLength: 1 }).map((all) => ({ mode: 'List', numbers: all.sort((a, b) => a - b) })),
    fc.tuple(value, value).map((numbers) => ({ mode: 'Range', numbers })),
    fc.tuple(value, fc.integer({ min: 1, max })).map((numbers) => ({ mode: 'Step', numbers })),
  );
  return fc.record({ index: fc.constant(index), choice });
});

test('whatever is built reads back as it was chosen, and the server accepts it', () => {
  const property = fc.property(fc.array(edits), (all) => {
    let expression = '0 0 0 * * ?';
    for (const { index, choice } of all) {
      expression = withChoice(fieldsOf(expression) ?? [], index, choice);
      expect(choiceOf(fieldsOf(expression)?.[index] ?? '', CRON_FIELDS[index])).toEqual(choice);
      expect(() => parseCron(expression)).not.toThrow();
    }
  });
  fc.assert(property, { seed: 1 });
});

test('leaves the other fields as they were typed, and will not edit crontab', () => {
  expect(withChoice(fieldsOf('0 0 9 ? JAN FRI#2 2030') ?? [], 2, { mode: 'List', numbers: [8] })).toBe(
    '0 0 8 ? JAN FRI#2 2030',
  );
  expect(fieldsOf('0 9 * * 1-5')).toBeNull();
});
