import type { HttpServer } from '../http/http-server.ts';
import { addAuditRoutes } from './audit-routes.ts';
import { addExecutorTokenRoutes } from './executor-token-routes.ts';
import { addMemberRoutes } from './member-routes.ts';
import { addOidcRoutes } from './oidc-routes.ts';
import { addSessionRoutes } from './session-routes.ts';
import { addTokenRoutes } from './token-routes.ts';
import { addTokenlessRoutes } from './tokenless-routes.ts';
import { addUserRoutes } from './user-routes.ts';

/** The routes for sign-in, users, members, tokens and the audit trail. */
export function addAccessRoutes(server: HttpServer): void {
  addSessionRoutes(server);
  if (server.access.oidc) addOidcRoutes(server, server.access.oidc);
  addUserRoutes(server);
  addMemberRoutes(server);
  addTokenRoutes(server);
  addExecutorTokenRoutes(server);
  addTokenlessRoutes(server);
  addAuditRoutes(server);
}
