import { expect, test } from 'vitest';
import { canonicalZone, zoneNamed } from './zone.ts';

test.each([
  [' asia/shanghai ', 'Asia/Shanghai'],
  ['PRC', 'Asia/Shanghai'],
  ['utc', 'UTC'],
  ['Etc/GMT-8', 'Etc/GMT-8'],
])('%j is %s', (name, canonical) => {
  expect(canonicalZone(name)).toBe(canonical);
});

test.each(['', 'Asia/Beijing', 'GMT+8', '+08:00', 'CST', 'ist', 'A'.repeat(1000)])('refuses zone %#', (name) => {
  expect(() => canonicalZone(name)).toThrow(/use an IANA name such as Asia\/Shanghai/);
});

test.each(['America/Boa_Vista', 'Africa/Casablanca', 'America/St_Johns', 'Asia/Gaza'])(
  'the spans of %s give the local time that Intl does, through changes only a week apart',
  (name) => {
    const zone = zoneNamed(name);
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone: name, dateStyle: 'short', timeStyle: 'medium' });
    const wrong = [];
    for (let second = Date.UTC(1999, 0) / 1000; second < Date.UTC(2021, 0) / 1000; second += 200_000) {
      const span = zone.spanAt(second);
      for (const at of [second, span.end - 1]) {
        const wall = Date.parse(`${format.format(at * 1000).replace(' ', 'T')}Z`) / 1000;
        if (wall !== at + span.offset) wrong.push(at);
      }
    }
    expect(wrong).toEqual([]);
  },
);
