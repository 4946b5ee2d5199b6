/** XXL-JOB 3.5's management API is the console's job calls under other names, with a token in place of a session. */
import type { FastifyContextConfig, FastifyRequest } from 'fastify';
import { Principal } from '../../access/rights.ts';
import { TOKEN_HEADER } from '../wire/requests.ts';

export const MANAGEMENT_CONFIG: FastifyContextConfig = {
  sessionCookies: [],
  tokenHeader: TOKEN_HEADER.toLowerCase(),
  otherPrincipal: editorOfApp,
};

export const isManagementCall = (request: FastifyRequest): boolean =>
  request.routeOptions.config.tokenHeader !== undefined;

/** An app's own executor token edits that app's jobs, and never a script. The shared token edits nothing. */
function editorOfApp(request: FastifyRequest, token: string): Principal | null {
  const identity = request.server.access.identifyExecutor(token);
  if (!identity?.appId) return null;
  return new Principal(
    { name: `executor:${identity.appName}`, userId: null, credential: { kind: 'token', id: null } },
    [],
    [{ appId: identity.appId, role: 'editor', scripts: false }],
  );
}
