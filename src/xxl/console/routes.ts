import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { HttpServer } from '../../api/http/http-server.ts';
import { signIn, signOut } from '../../api/http/sessions.ts';
import type { Services } from '../../api/rest/services.ts';
import { PREFIXES } from '../prefix.ts';
import { acceptForms, serve } from './calls.ts';
import { chartCall } from './chart-call.ts';
import { groupCalls } from './group-calls.ts';
import { jobCalls } from './job-calls.ts';
import { logCalls } from './log-calls.ts';
import { NEW_COOKIE, OLD_COOKIE, success } from './replies.ts';
import { userCalls } from './user-calls.ts';

/** The calls that scripts make to XXL-JOB's console, in the shapes of 2.2 to 3.5. */
export function xxlConsoleRoutes(server: HttpServer, services: Services): void {
  // A scope of their own keeps forms, which any site can post, away from the REST API.
  void server.register(async (scope) => {
    acceptForms(scope);
    sessionCalls(scope, { login: '/login', logout: '/logout', cookie: OLD_COOKIE });
    sessionCalls(scope, { login: '/auth/doLogin', logout: '/auth/logout', cookie: NEW_COOKIE });
    groupCalls(scope, services);
    jobCalls(scope, services);
    logCalls(scope, services);
    userCalls(scope, services);
    chartCall(scope, services);
    healthCalls(scope, services);
  });
}

function sessionCalls(server: FastifyInstance, family: { login: string; logout: string; cookie: string }): void {
  const common = { postOnly: true, config: { right: 'public', sessionCookies: [family.cookie] } } as const;
  serve(server, {
    ...common,
    paths: [family.login],
    form: z.object({
      userName: z.string().min(1).max(255),
      password: z.string().min(1).max(1024),
      ifRemember: z.string().optional(),
    }),
    async handle({ userName, password, ifRemember }, request, reply) {
      await signIn(reply, userName, password, ifRemember === 'on');
      return success(request);
    },
  });
  serve(server, {
    ...common,
    paths: [family.logout],
    form: z.object({}),
    async handle(_form, request, reply) {
      await signOut(reply);
      return success(request);
    },
  });
}

/** Spring's probes, at which load balancers in front of XXL-JOB are already aimed. */
function healthCalls(server: FastifyInstance, { scheduler }: Services): void {
  for (const prefix of PREFIXES) {
    for (const probe of ['', '/readiness', '/liveness']) {
      server.get(`${prefix}/actuator/health${probe}`, { config: { right: 'public' } }, (_request, reply) => {
        const up = probe === '/liveness' || scheduler.isReady();
        reply.code(up ? 200 : 503).send({ status: up ? 'UP' : 'DOWN' });
      });
    }
  }
}
