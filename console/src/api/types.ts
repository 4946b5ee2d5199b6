/** The server's own types. Nothing but types may come from here: the schemas would bring their parser along. */
export type * from '../../../src/access/rights.ts';
export type * from '../../../src/api/access/schemas.ts';
export type { SessionState } from '../../../src/api/console/routes.ts';
export type { HoldInfo } from '../../../src/api/hold-routes.ts';
export type { ProblemDetails } from '../../../src/api/http/problems.ts';
export type * from '../../../src/api/insights/schemas.ts';
export type * from '../../../src/api/rest/schemas/apps.ts';
export type { List } from '../../../src/api/rest/schemas/common.ts';
export type * from '../../../src/api/rest/schemas/jobs.ts';
export type * from '../../../src/api/rest/schemas/logs.ts';
export type * from '../../../src/api/rest/schemas/runs.ts';
export type * from '../../../src/api/rest/schemas/server.ts';
export type { Route } from '../../../src/engine/action-spec.ts';
export type { JobSpec } from '../../../src/engine/job-spec.ts';
export type { Reason, RunCause, RunState } from '../../../src/engine/records.ts';
export type { ScriptLanguage } from '../../../src/links/link.ts';
export type { ScheduleSpec } from '../../../src/schedule/schedule-spec.ts';
