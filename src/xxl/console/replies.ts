/** The shapes in which XXL-JOB's console answers. They changed at 3.2 and 3.3, so each request gets its own. */
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ProblemDetails } from '../../api/http/problems.ts';
import { readCookie } from '../../api/http/sessions.ts';

export const OLD_COOKIE = 'XXL_JOB_LOGIN_IDENTITY';
export const NEW_COOKIE = 'xxl_job_login_token';

const NEW_PATH = /\/(auth|api)\/|\/(insert|delete)$/;

function isFromNewClient(request: FastifyRequest): boolean {
  return readCookie(request, NEW_COOKIE) !== undefined || NEW_PATH.test(request.routeOptions.url ?? '');
}

/** The new shape keeps `content`, which 3.2 has, and which some clients read whichever way they signed in. */
export function success(request: FastifyRequest, content: unknown = null): object {
  return isFromNewClient(request)
    ? { code: 200, msg: 'Success', data: content, content, success: true }
    : { code: 200, msg: null, content };
}

/** Failures are HTTP 200 with the code 500, unless the server itself is at fault. */
export function renderProblem(problem: ProblemDetails, request: FastifyRequest, reply: FastifyReply): void {
  // Clients sign in again when they find these words.
  const signedOut = problem.code === 'unauthenticated' ? ` not login for path:${request.routeOptions.url}` : '';
  const named = problem.field && !problem.detail.includes(problem.field) ? `${problem.field}: ` : '';
  const failure = { code: 500, msg: `${named}${problem.detail}${signedOut}`, content: null };
  reply
    .code(problem.status >= 500 ? problem.status : 200)
    .send(isFromNewClient(request) ? { ...failure, data: null, success: false } : failure);
}

/** The two shapes of a page conflict: one client refuses a page that has `code`, and another needs it. */
export function page(request: FastifyRequest, rows: readonly object[], total: number): object {
  const { start, offset } = request.body as { start?: number; offset?: number };
  const enveloped = (start === undefined) === (offset === undefined) ? isFromNewClient(request) : start === undefined;
  return enveloped
    ? { code: 200, msg: 'Success', data: { data: rows, total, offset: 0, pagesize: 0 }, success: true }
    : { recordsTotal: total, recordsFiltered: total, data: rows };
}
