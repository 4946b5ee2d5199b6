// An executor for tests that need a real process. It prints one JSON line for each thing that its handlers do.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Executor } from '../../dist/executor/src/index.js';

const { clockOffset = 0, ...options } = JSON.parse(process.argv[2]);
const trueNow = Date.now;
Date.now = () => trueNow() + clockOffset;

const tell = (event, { attemptId }) => console.log(JSON.stringify({ event, attemptId }));
let holding = 0;

await new Executor(options)
  .register({
    quick: (run) => tell('quick', run),
    failOnce({ attempt, plannedAt }) {
      if (attempt === 1) throw new Error(plannedAt.toISOString());
      return plannedAt.toISOString();
    },
    /** Runs until the file that its parameter names exists. Its output is how many were running as it began. */
    async hold(run) {
      const others = ++holding;
      tell('hold', run);
      run.log.info('started');
      run.signal.addEventListener('abort', () => tell('aborted', run));
      try {
        while (!existsSync(run.param)) await sleep(20, null, { signal: run.signal });
        run.log.info('finished');
        return others;
      } finally {
        holding--;
        tell('ended', run);
      }
    },
  })
  .start();
