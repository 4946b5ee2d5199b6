/** Turns whatever went wrong into an RFC 9457 problem with a stable `code`. */
import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Problem, type ProblemKind } from '../../problem.ts';
import { StoreError } from '../../store/database.ts';

export const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable, for programs to act on.'),
  detail: z.string().describe('The cause, for people.'),
  field: z.string().optional().describe('The input at fault, as a dotted path.'),
});
export type ProblemDetails = z.output<typeof problemSchema>;

const STATUS: Record<ProblemKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  throttled: 429,
  unavailable: 503,
};

const MAX_DETAIL = 2000;

/** Parses input that no route schema covers. Throws a `Problem` that names the field at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw problemOfIssues(parsed.error.issues);
}

export function problemOfIssues(issues: readonly z.core.$ZodIssue[]): Problem {
  const tooLarge = issues.find((issue) => issue.code === 'custom' && issue.params?.tooLarge);
  const shown = tooLarge ? [tooLarge] : issues.slice(0, 5);
  const message = shown.map((issue) => [fieldOf(issue), issue.message].filter(Boolean).join(': ')).join('; ');
  const field = (shown[0] && fieldOf(shown[0])) || undefined;
  return tooLarge
    ? new Problem('too-large', 'too-large', message, field)
    : new Problem('invalid', 'invalid-input', message, field);
}

function fieldOf(issue: z.core.$ZodIssue): string {
  return [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])].join('.');
}

function details(status: number, code: string, detail: string, field?: string): ProblemDetails {
  const title = STATUS_CODES[status] ?? 'Error';
  return { title, status, code, detail: detail.slice(0, MAX_DETAIL), field: field?.slice(0, MAX_DETAIL) };
}

function detailsOf(error: unknown, request: FastifyRequest): ProblemDetails {
  if (error instanceof Problem) return details(STATUS[error.kind], error.code, error.message, error.field);
  if (error instanceof z.ZodError) return detailsOf(problemOfIssues(error.issues), request);
  if (error instanceof StoreError && error.failure === 'unavailable') {
    request.log.warn({ cause: error.message, route: request.routeOptions.url }, 'a request found the database down');
    const outcome = error.inDoubt ? 'The change may have been made: check before you try again.' : 'Try again.';
    return details(503, 'database-unavailable', `The database is not available. ${outcome}`);
  }
  const { code, statusCode = 500, message } = error as FastifyError;
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return details(413, 'too-large', `The body is over the limit of ${request.routeOptions.bodyLimit} bytes.`);
  }
  if (statusCode === 415) {
    return details(415, 'unsupported-media-type', 'Send the body as JSON, with Content-Type: application/json.');
  }
  if (statusCode >= 400 && statusCode < 500) return details(statusCode, 'malformed-request', message);
  request.log.error({ err: error, method: request.method, route: request.routeOptions.url }, 'a request failed');
  return details(500, 'internal-error', "Something went wrong. The server's log has the cause.");
}

/** The server's error handler. */
export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const problem = detailsOf(error, request);
  const render = request.routeOptions.config?.renderProblem;
  if (render) {
    render(problem, request, reply);
    return;
  }
  if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
  reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem));
}
