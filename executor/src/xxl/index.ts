export { XxlJobExecutor, type XxlJobExecutorOptions } from './executor.ts';
