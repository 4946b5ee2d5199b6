import { applyRoutes } from '../apply/routes.ts';
import type { HttpServer } from '../http/http-server.ts';
import { appRoutes } from './app-routes.ts';
import { executorRoutes } from './executor-routes.ts';
import { historyRoutes } from './history-routes.ts';
import { jobRoutes } from './job-routes.ts';
import { logRoutes } from './log-routes.ts';
import { previewRoutes } from './preview-routes.ts';
import { runRoutes } from './run-routes.ts';
import { serverRoutes } from './server-routes.ts';
import type { Services } from './services.ts';

/** The scheduler's part of /api/v1, and the probes. */
export function restRoutes(server: HttpServer, services: Services): void {
  appRoutes(server, services);
  executorRoutes(server, services);
  jobRoutes(server, services);
  applyRoutes(server, services);
  historyRoutes(server, services);
  runRoutes(server, services);
  logRoutes(server, services);
  previewRoutes(server, services);
  serverRoutes(server, services);
}
