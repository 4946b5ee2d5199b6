import type { Feature } from '../shared/feature.ts';
import { alerts } from './alerts/index.ts';
import { apps } from './apps/index.ts';
import { audit } from './audit/index.ts';
import { calendars } from './calendars/index.ts';
import { executors } from './executors/index.ts';
import { help } from './help/index.ts';
import { jobs } from './jobs/index.ts';
import { migration } from './migration/index.ts';
import { overview } from './overview/index.ts';
import { reference } from './reference/index.ts';
import { reports } from './reports/index.ts';
import { runs } from './runs/index.ts';
import { timeline } from './timeline/index.ts';
import { tokens } from './tokens/index.ts';
import { users } from './users/index.ts';

/** In the menu's order. */
export const FEATURES: Feature[] = [
  overview,
  jobs,
  runs,
  alerts,
  timeline,
  calendars,
  reports,
  apps,
  executors,
  migration,
  users,
  tokens,
  audit,
  reference,
  help,
];
