import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { actorOf, demand, notFound } from '../../api/http/guard.ts';
import { parseInput } from '../../api/http/problems.ts';
import { demandRightsToSave } from '../../api/rest/permissions.ts';
import type { Services } from '../../api/rest/services.ts';
import { paramSpec } from '../../engine/action-spec.ts';
import type { Actor } from '../../engine/commands.ts';
import { type JobSpec, jobSpec } from '../../engine/job-spec.ts';
import { Problem } from '../../problem.ts';
import { compileSchedule } from '../../schedule/compile.ts';
import { nextFires } from '../../schedule/preview.ts';
import { jobsByOffset, readJobs, type StoredJob } from '../../store/queries/jobs.ts';
import type { Reader } from '../../store/queries/reader.ts';
import { serve } from './calls.ts';
import { alsoNamed, choice, commaList, id, idOrAll, MAX_PAGE, oneId, paging, text, windowOf } from './fields.ts';
import { editedSpec, jobForm, nameFor, newSpec, scheduleForm, scheduleOf } from './job-form.ts';
import { childrenOf, jobRows } from './job-rows.ts';
import { isManagementCall } from './management.ts';
import { groupIn, groupScope, jobInId } from './owners.ts';
import { page, success } from './replies.ts';
import { localTime } from './times.ts';

const NEXT_TIMES = 5;

export function jobCalls(server: FastifyInstance, { scheduler, database: { read: db } }: Services): void {
  const owner = jobInId(db);
  const edits = { right: 'edit', owner } as const;

  /** Saves a changed definition over the version that it was made from. */
  async function revise(
    request: FastifyRequest,
    job: StoredJob,
    spec: JobSpec,
    by = actorOf(request),
  ): Promise<object> {
    if (job.fault) throw new Problem('conflict', 'job-faulty', `${job.fault} Save the job through the REST API.`);
    await demandRightsToSave(db, request, spec, job.spec);
    await scheduler.command(job.appId, { kind: 'save-job', name: job.name, spec, expectVersion: job.version }, by);
    return success(request);
  }

  serve(server, {
    paths: ['/jobinfo/pageList'],
    config: { right: 'signed-in' },
    form: alsoNamed(
      'jobDesc',
      paging.extend({
        jobGroup: idOrAll,
        triggerStatus: choice,
        jobDesc: text,
        executorHandler: text,
        author: text,
      }),
    ),
    async handle({ triggerStatus = -1, ...form }, request) {
      const filter = {
        scope: await groupScope(db, request, form.jobGroup, 'view'),
        enabled: triggerStatus < 0 ? undefined : triggerStatus === 1,
        containing: { description: form.jobDesc, handler: form.executorHandler, owner: form.author },
      };
      const { rows, total } = await jobsByOffset(db, filter, windowOf(form));
      return page(request, await jobRows(db, rows), total);
    },
  });

  serve(server, {
    paths: ['/joblog/getJobsByGroup'],
    config: { right: 'view', owner: groupIn(db, 'jobGroup') },
    form: z.object({ jobGroup: id }),
    async handle({ jobGroup }, request) {
      const { rows } = await jobsByOffset(db, { scope: [jobGroup] }, { offset: 0, limit: MAX_PAGE });
      return success(request, await jobRows(db, rows));
    },
  });

  serve(server, {
    paths: ['/jobinfo/add', '/jobinfo/insert'],
    managed: 'addJob',
    config: { right: 'edit', owner: groupIn(db, 'jobGroup') },
    form: alsoNamed('jobDesc', jobForm),
    async handle(form, request) {
      const spec = newSpec(form, await childNames(db, request, form.childJobId, new Map()));
      await demandRightsToSave(db, request, spec);
      const ask = { name: nameFor(spec), spec, renameOnClash: true };
      const { jobId } = await scheduler.command(request.appId, { kind: 'save-job', ...ask }, actorOf(request));
      return success(request, String(jobId));
    },
  });

  serve(server, {
    paths: ['/jobinfo/update'],
    managed: 'updateJob',
    config: edits,
    form: alsoNamed('jobDesc', jobForm.extend({ id, jobGroup: choice })),
    async handle(form, request) {
      const job = owner.found(request);
      if ((form.jobGroup ?? job.appId) !== job.appId) {
        throw new Problem('invalid', 'job-app-fixed', 'A job cannot move to another app. Add it there.', 'jobGroup');
      }
      // The management API has no field for children.
      const children = isManagementCall(request)
        ? job.spec.then
        : await childNames(db, request, form.childJobId, await childrenOf(db, job));
      return revise(request, job, editedSpec(form, children, job.spec));
    },
  });

  serve(server, {
    paths: ['/jobinfo/remove', '/jobinfo/delete'],
    managed: 'removeJob',
    config: edits,
    form: oneId,
    async handle(form, request) {
      await scheduler.command(request.appId, { kind: 'archive-job', jobId: form.id }, actorOf(request));
      return success(request);
    },
  });

  for (const enabled of [true, false]) {
    serve(server, {
      paths: [enabled ? '/jobinfo/start' : '/jobinfo/stop'],
      managed: enabled ? 'startJob' : 'stopJob',
      config: edits,
      form: oneId,
      handle(_form, request) {
        const job = owner.found(request);
        if (enabled && !job.spec.schedule)
          throw new Problem('invalid', 'no-schedule', 'The job has no schedule to start.');
        return revise(request, job, { ...job.spec, enabled });
      },
    });
  }

  serve(server, {
    paths: ['/jobinfo/trigger'],
    managed: 'triggerJob',
    config: { ...edits, right: 'operate' },
    // As in XXL-JOB, the job's own parameter is never used.
    form: z.object({ id, executorParam: paramSpec.default(''), addressList: commaList }),
    async handle({ id: jobId, executorParam: param, addressList }, request) {
      const addresses = addressList.length > 0 ? addressList : undefined;
      await scheduler.command(request.appId, { kind: 'start-run', jobId, param, addresses }, actorOf(request));
      return success(request);
    },
  });

  serve(server, {
    paths: ['/jobinfo/nextTriggerTime'],
    config: { right: 'signed-in' },
    form: scheduleForm.extend({ cron: text }),
    handle(form, request) {
      const spec = scheduleOf({ ...form, jobCron: form.cron });
      const now = Date.now();
      const schedule = spec && compileSchedule(spec, { zone: scheduler.zone, anchor: now });
      const times = schedule ? nextFires(schedule, now, NEXT_TIMES).map((at) => localTime(at, scheduler.zone)) : [];
      return success(request, times);
    },
  });

  serve(server, {
    paths: ['/jobcode/save'],
    config: edits,
    form: z.object({ id, glueSource: z.string(), glueRemark: z.string().max(1000).optional() }),
    async handle(form, request) {
      const job = owner.found(request);
      if (!job.spec.script) throw new Problem('invalid', 'not-a-script', 'The job does not run a script.');
      const spec = parseInput(jobSpec, { ...job.spec, script: { ...job.spec.script, source: form.glueSource } });
      const actor = actorOf(request);
      const by: Actor = { ...actor, reason: form.glueRemark || actor.reason };
      return revise(request, job, spec, by);
    },
  });
}

/** How a job of the request's app names these children. Those that it has already stay as they were written. */
async function childNames(
  db: Reader,
  request: FastifyRequest,
  ids: number[],
  existing: ReadonlyMap<number, string>,
): Promise<string[]> {
  const names = [];
  for (const childId of new Set(ids)) {
    let name = existing.get(childId);
    if (name === undefined) {
      const [child] = await readJobs(db, [childId]);
      if (!child || child.archivedAt !== null) throw notFound('job');
      demand(request, 'view', child.appId, 'job');
      name = child.appId === request.appId ? child.name : `${child.app}/${child.name}`;
    }
    names.push(name);
  }
  return names;
}
