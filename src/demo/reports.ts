import { randomInt } from 'node:crypto';
import type { HandlerDefinition } from '../../executor/src/index.ts';
import { work } from './pretend.ts';

const rebuildIndex: HandlerDefinition = {
  schedule: { cron: '0/20 * * * * ?' },
  job: { description: 'Can outlast its interval, and the run that would overlap is then skipped.', overlap: 'skip' },
  async run(run) {
    const segments = randomInt(10, 26);
    for (let done = 1; done <= segments; done++) {
      await work(run, 800, 1200);
      run.progress(done, segments);
    }
    return { segments };
  },
};

const buildReport: HandlerDefinition = {
  async run(run) {
    await work(run, 500, 1500);
    const rows = randomInt(1000, 9000);
    run.log.info(`Summed ${rows} orders`);
    return { rows };
  },
};

const sendReport: HandlerDefinition = {
  async run(run) {
    await work(run, 100, 400);
    run.log.info('A real job would mail the report here');
  },
};

export const REPORT_HANDLERS = { rebuildIndex, buildReport, sendReport };

/** Jobs that code cannot declare, since one starts another. The child comes first. */
export const REPORT_JOBS = {
  sendReport: { description: 'Starts when buildReport succeeds.', handler: 'sendReport' },
  buildReport: {
    description: 'Starts a child job when it succeeds.',
    handler: 'buildReport',
    schedule: { cron: '5/30 * * * * ?' },
    // biome-ignore lint/suspicious/noThenProperty: a job's public field
    then: ['sendReport'],
  },
};
