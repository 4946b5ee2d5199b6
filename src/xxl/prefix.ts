/** The context path of XXL-JOB up to 3.4.0. All that its executors and scripts call answers with and without it. */
export const XXL_PREFIX = '/xxl-job-admin';
export const PREFIXES = ['', XXL_PREFIX];
