// BELFRY_URL=http://127.0.0.1:8080 BELFRY_EXECUTOR_TOKEN=… node first-job.mjs
import { Executor } from 'belfry-executor';

const executor = new Executor({ app: 'examples' });
executor.handle('greet', { schedule: { every: '2s' }, run: ({ log }) => log.info('Hello') });
await executor.start();
