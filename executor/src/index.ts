export type { CommonOptions } from './base-executor.ts';
export { Executor, type ExecutorOptions } from './dial-out/executor.ts';
export {
  FinalError,
  type Handler,
  type HandlerDefinition,
  type HandlerOptions,
  type JobSettings,
  type Logger,
  type Run,
  type Schedule,
} from './handler.ts';
export { job } from './job-decorator.ts';
export type { StandardSchema } from './parameter.ts';
export { type TestOutcome, type TestRun, testHandler } from './test-handler.ts';
export * from './xxl/index.ts';
