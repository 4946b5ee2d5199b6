/** What an import tells its user: what came, what did not, and what will behave differently. */
import { z } from 'zod';

/** An `error` was left out. A `change` behaves differently. A `hint` is merely worth knowing. */
export const NOTES = {
  'bad-row': ['error', 'These were not imported.'],
  'app-in-use': ['error', 'These apps already run jobs of their own here, so they cannot stand in shadow.'],
  'child-cycle': ['error', 'These child links would close a cycle, and were left out.'],
  'wrong-zone': ['change', "XXL-JOB's next fire is not on these jobs' schedules in the zone given. Check the zone."],
  renumbered: ['change', 'These ids are in use or too large, so the jobs have new ones.'],
  'cron-rewritten': ['change', 'XXL-JOB does not do what these expressions say. They now say what it does.'],
  'month-end': [
    'change',
    'These never fire in a month that lacks their day. XXL-JOB sometimes did, on the last Friday.',
  ],
  'daylight-saving': ['change', 'A time that the clock skips now fires once, and a repeated one in its first pass.'],
  'broadcast-children': ['change', 'Children start once, after every shard has succeeded, and not once per shard.'],
  overlap: [
    'change',
    'Runs may still overlap on different executors, and one that queues takes the first free. Set concurrency to 1 to forbid overlap.',
  ],
  'misfire-skip': [
    'change',
    'A fire up to 1 minute late now runs; XXL-JOB allowed 5 s. Later ones are recorded as missed.',
  ],
  'misfire-once': [
    'change',
    'Every fire up to 1 minute late now runs. Of later ones, the last runs and the rest are recorded as missed.',
  ],
  'lost-runs': ['change', 'An attempt with an unknown outcome is no longer retried, unless you set retry.lost.'],
  spent: ['change', 'These schedules have no future fire, so the jobs are disabled.'],
  'password-reset': ['change', 'These users cannot sign in until an administrator sets a password.'],
  'large-ids': ['change', 'New attempt ids are over 2^31, which some executors cannot take.'],
  removed: ['change', 'These jobs are gone from XXL-JOB, so they are deleted here too.'],
  'dropped-value': ['hint', 'These values have no meaning, and were left out.'],
  'linked-apps': ['hint', 'These jobs have children in another app. Move both apps together.'],
  'listed-executors': ['hint', 'These addresses were listed by hand. Belfry will call them with the executor token.'],
  'merged-apps': ['hint', 'Several groups have this name, and became one app.'],
  'app-moved': ['hint', 'These apps have left shadow, so they were left as they are.'],
  'user-exists': ['hint', 'These users exist here, and were left as they are.'],
  'unknown-columns': ['hint', 'These columns are not in a stock XXL-JOB, and were not read.'],
  'own-token': [
    'hint',
    'These groups have their own access token, which was not imported. Give their executors one of Belfry.',
  ],
} as const satisfies Record<string, readonly ['error' | 'change' | 'hint', string]>;
export type NoteCode = keyof typeof NOTES;

const count = z.int();

export const reportSchema = z.object({
  dryRun: z.boolean(),
  changed: z.boolean().describe('Whether anything here was, or would be, changed.'),
  counts: z.object({
    apps: count,
    jobs: count.describe('New jobs.'),
    changedJobs: count,
    unchangedJobs: count,
    users: count,
    days: count.describe('Daily totals.'),
    runs: count,
  }),
  notes: z.array(
    z.object({
      code: z.enum(Object.keys(NOTES) as NoteCode[]),
      level: z.enum(['error', 'change', 'hint']),
      message: z.string(),
      count,
      items: z.array(z.object({ subject: z.string(), detail: z.string().optional() })),
    }),
  ),
});
export type Report = z.output<typeof reportSchema>;

export class Notes {
  readonly #items = new Map<NoteCode, Report['notes'][number]['items']>();

  add(code: NoteCode, subject: string, detail?: string): void {
    const items = this.#items.get(code) ?? [];
    items.push(detail === undefined ? { subject } : { subject, detail });
    this.#items.set(code, items);
  }

  /** The gravest first. */
  list(): Report['notes'] {
    return (Object.keys(NOTES) as NoteCode[]).flatMap((code) => {
      const items = this.#items.get(code);
      return items ? { code, level: NOTES[code][0], message: NOTES[code][1], count: items.length, items } : [];
    });
  }
}
