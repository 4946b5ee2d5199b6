import { compileSchedule } from '../../src/schedule/compile.ts';
import { nextFires } from '../../src/schedule/preview.ts';

export function compile(spec, defaults = {}) {
  return compileSchedule(spec, { zone: 'UTC', anchor: 0, ...defaults });
}

/** The next fires of a schedule, in epoch milliseconds. */
export function firesOf(spec, after, count) {
  return nextFires(compile(spec), Date.parse(after), count);
}
