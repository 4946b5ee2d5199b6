/** Warns of what the files ask for and no executor can run. */
import type { ActionSpec } from '../../engine/action-spec.ts';
import type { Registration } from '../../links/link.ts';
import { readExecutors } from '../../store/queries/apps.ts';
import type { Reader } from '../../store/queries/reader.ts';
import type { Draft } from './draft.ts';

export async function warnOfOffers(db: Reader, { apps, plan }: Draft): Promise<void> {
  for (const { name: app, stored, listed } of apps.values()) {
    const executors = stored ? (await readExecutors(db, { scope: [stored.id] })).rows : [];
    const offers = executors.flatMap(({ registration }) => registration?.offers ?? []);
    if (executors.length === 0 && listed.size > 0) {
      const message = 'has no executor, so its runs will wait for one';
      plan.warnings.push({ app, job: null, field: null, code: 'no-executor', message });
    }
    // An executor that does not say what it offers may have anything.
    if (offers.length === 0 || offers.length < executors.length) continue;
    const offered = new Set(offers.flatMap(abilitiesIn));
    for (const [job, spec] of listed) {
      const steps = Object.entries(spec?.steps ?? {}).map(([step, action]) => [`steps.${step}.`, action] as const);
      for (const [prefix, action] of spec ? [['', spec] as const, ...steps] : []) {
        const [field, need] = needOf(action) ?? [];
        if (need === undefined || offered.has(need)) continue;
        plan.warnings.push({ app, job, field: prefix + field, code: 'no-handler', message: `no executor ${need}` });
      }
    }
  }
}

const hasHandler = (handler: string): string => `has the handler ${handler}`;
const runsScripts = (language: string): string => `runs ${language} scripts`;
const CALLS_HTTP = 'makes HTTP calls';

function abilitiesIn({ handlers, scripts, http }: NonNullable<Registration['offers']>): string[] {
  return [...handlers.map(hasHandler), ...scripts.map(runsScripts), ...(http ? [CALLS_HTTP] : [])];
}

function needOf({ handler, script, http }: ActionSpec): [field: string, need: string] | undefined {
  if (handler !== undefined) return ['handler', hasHandler(handler)];
  if (script) return ['script', runsScripts(script.language)];
  return http && ['http', CALLS_HTTP];
}
