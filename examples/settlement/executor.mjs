// The handlers of jobs.yaml. Folders under SETTLEMENT_DIR stand in for the banks and the ledger:
// bank/CHANNEL/DAY.csv and books/CHANNEL/DAY.csv hold lines of "order,cents". Start it as ../first-job.mjs.
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Executor, FinalError } from 'belfry-executor';

const folder = process.env.SETTLEMENT_DIR ?? '.';

async function linesOf(side, file) {
  return (await readFile(join(folder, side, file), 'utf8')).split(/\r?\n/).filter(Boolean);
}

await new Executor({ app: 'settlement' })
  .register({
    /** Fails while the bank has not published the file, and so is retried. */
    async fetchFile({ param: file, log }) {
      log.info(`${file} has ${(await linesOf('bank', file)).length} lines`);
      return file;
    },

    async reconcile({ param: file }) {
      const [theirs, ours] = await Promise.all([linesOf('bank', file), linesOf('books', file)]);
      if (theirs.sort().join() !== ours.sort().join()) throw new FinalError(`${file} differs from our books`);
      return { cents: theirs.reduce((sum, line) => sum + Number(line.split(',')[1]), 0) };
    },

    async postToLedger({ param }) {
      const { day, cents } = JSON.parse(param);
      const total = cents.reduce((sum, each) => sum + each, 0);
      await appendFile(join(folder, 'ledger.csv'), `${day},${total}\n`);
      return { total };
    },
  })
  .start();
