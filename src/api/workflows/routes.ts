import type { HttpServer } from '../http/http-server.ts';
import type { Services } from '../rest/services.ts';
import { backfillRoutes } from './backfill-routes.ts';
import { shardRoutes } from './shard-routes.ts';
import { stepRoutes } from './step-routes.ts';

export function workflowRoutes(server: HttpServer, services: Services): void {
  stepRoutes(server, services);
  shardRoutes(server, services);
  backfillRoutes(server, services);
}
