import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '../../problem.ts';
import { parseServerUrl } from './server-url.ts';

test('reads several hosts, with default ports', () => {
  expect(parseServerUrl(' PostgreSQL://me:pw@db1,[::1]:6432,db-3.example:1/jobs?sslmode=disable\n')).toEqual({
    kind: 'postgres',
    user: 'me',
    password: 'pw',
    hosts: [
      { name: 'db1', port: 5432 },
      { name: '::1', port: 6432 },
      { name: 'db-3.example', port: 1 },
    ],
    database: 'jobs',
    tls: undefined,
  });
});

test.each([
  ['jdbc:mysql://me:secret@db/jobs', /must look like/],
  ['oracle://me:secret@db/jobs', /must look like/],
  ['mysql://me:secret/jobs', /must look like/],
  ['mysql://:secret@db/jobs', /no user/],
  ['mysql://me:secret@db', /no database/],
  ['mysql://me:secret@db:99999/jobs', /host:port/],
  ['mysql://me:secret%@db/jobs', /stray % in its password/],
  ['mysql://me@db/jobs?password=secret', /unknown option "password"/],
  ['mysql://me:secret@db/jobs?sslmode=yes', /unknown sslmode/],
  ['mysql://me:secret@db/jobs?sslmode=verify-ca', /needs sslrootcert/],
  ['mysql://me:secret@db/jobs?sslrootcert=absent.pem', /absent\.pem/],
])('refuses %s without showing the password', (url, message) => {
  expect(() => parseServerUrl(url)).toThrow(message);
  expect(() => parseServerUrl(url)).not.toThrow(/secret/);
});

test('takes any password encoded, and any without % as it is', () => {
  const passwordOf = (written: string) => parseServerUrl(`mysql://me:${written}@db/jobs`).password;
  const property = fc.property(fc.string({ unit: 'binary' }), fc.string(), (any, ascii) => {
    expect(passwordOf(encodeURIComponent(any))).toBe(any);
    expect(passwordOf(ascii.replaceAll('%', '@'))).toBe(ascii.replaceAll('%', '@'));
  });
  fc.assert(property, { seed: 1 });
});

test('gives a host or a Problem, whatever the text', () => {
  const piece = fc.constantFrom('a', '1', '@', ':', '/', '?', ',', '[', ']', '%', '=', '@db/');
  const property = fc.property(fc.string({ unit: piece }), (text) => {
    try {
      return parseServerUrl(`mysql://${text}`).hosts.every(({ name, port }) => name !== '' && port > 0);
    } catch (error) {
      return error instanceof Problem;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
