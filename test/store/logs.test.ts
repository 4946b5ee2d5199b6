import { describe, expect, test } from 'vitest';
import { readStoredTail, storeLogs } from '../../src/store/logs.ts';
import { openScratchDatabase } from '../support/access-node.ts';
import { DATABASE_KINDS } from '../support/databases.ts';

function page(firstLine: number, nextLine: number) {
  const text = Array.from({ length: nextLine - firstLine }, (_, index) => `line ${firstLine + index}\n`).join('');
  return { kind: 'page', text, firstLine, nextLine };
}

describe.each(DATABASE_KINDS)('stored logs on %s', (kind) => {
  test('are read backwards from their end, across the part that was left out', async () => {
    const database = await openScratchDatabase(kind);
    const stretches = [page(1, 11), page(11, 12), page(500, 510), page(510, 520)];
    await storeLogs(
      database,
      stretches.map((each) => ({ ...each, attemptId: 7, runId: 7, lineCount: each.nextLine - each.firstLine })),
    );
    const tail = (last: number, beforeLine?: number) => readStoredTail(database, 7, { last, beforeLine });
    expect(await tail(3)).toEqual(page(517, 520));
    expect(await tail(12, 517)).toEqual(page(505, 517));
    expect(await tail(1000)).toEqual(page(500, 520));
    expect(await tail(1000, 500)).toEqual(page(1, 12));
    expect(await tail(1000, 1)).toBeNull();
    expect(await readStoredTail(database, 8, { last: 3 })).toBeNull();
  });
});
