import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readStory } from './log-markers.ts';

const entry = (from: string, text: string) => `2027-01-02 10:00:00 [${from}#run]-[1]-[Thread-1] ${text}\n`;
const START = '<br>----------- xxl-job job execute start -----------<br>----------- Param:';
const finish = (code: number) =>
  `<br>----------- xxl-job job execute end(finish) -----------<br>----------- Result: handleCode=${code}, handleMsg = null`;

const imitations = fc.array(
  fc.oneof(fc.string(), fc.constantFrom(finish(200), `\n${finish(200)}`, 'JobThread toStop', 'handleCode=200', '\n')),
);

test("a job's output neither ends its run nor changes its result", () => {
  const property = fc.property(imitations, imitations, (param, output) => {
    const unfinished = entry('JobThread', START + param.join('')) + output.map((text) => entry('Job', text)).join('');
    expect(readStory(unfinished, 1)).toEqual({ started: true, ending: null });
    const finished = unfinished + entry('JobThread', finish(500)) + entry('Callback', 'callback finish.');
    expect(readStory(finished, 1).ending).toEqual({ succeeded: false, message: '' });
  });
  fc.assert(property, { seed: 1 });
});

test('a log with two endings is not believed', () => {
  const log = [START, finish(200), finish(500)].map((text) => entry('JobThread', text)).join('');
  expect(readStory(log, 1)).toEqual({ started: true, ending: null });
});

test('a run that was killed in the queue never started', () => {
  expect(readStory(entry('Callback', '<br>----------- xxl-job job callback finish.'), 1).started).toBe(false);
});

test('bare markers are read too', () => {
  const log = 'xxl-job job execute start\nxxl-job job execute end(finish)\nResult: handleCode=200\n';
  expect(readStory(log, 1)).toEqual({ started: true, ending: { succeeded: true, message: '' } });
});
