/** Executors, nodes, incidents and the audit trail, and any other call of the API. */
import { text } from 'node:stream/consumers';
import { Argument, type Command } from 'commander';
import type { AuditEntryView } from '../api/access/schemas.ts';
import type { Incident, Silence } from '../api/alerts/schemas.ts';
import type { HoldInfo } from '../api/hold-routes.ts';
import type { Concerns } from '../api/insights/schemas.ts';
import type { Executor } from '../api/rest/schemas/apps.ts';
import type { Node } from '../api/rest/schemas/server.ts';
import { Problem } from '../problem.ts';
import { type ClientFlags, changeCommand, clientCommand, connect, wholeNumber } from './command.ts';
import { runTable } from './run-text.ts';
import { onTarget, targetOf } from './targets.ts';
import { counted, localTime, print, show, table } from './terminal.ts';
import { instantOf } from './times.ts';

export function addOperationCommands(program: Command): void {
  clientCommand(program, 'status [app]', 'say what is failing, stuck, late or missed').action(
    async (app: string | undefined, flags: ClientFlags) => {
      show(flags, await connect(flags).get<Concerns>('/insights/concerns', { app }), statusText);
    },
  );

  addIncidentCommands(program);

  clientCommand(program, 'executors [app]', 'list executors').action(
    async (app: string | undefined, flags: ClientFlags) => {
      const client = connect(flags);
      const list = (at: string): Promise<Executor[]> => client.list(`${at}/executors`);
      show(flags, await (app === undefined ? list('') : onTarget(client, app, list)), executorTable);
    },
  );

  changeCommand(program, 'drain <app> <address>', 'take an executor out of routing')
    .option('--undo', 'put it back')
    .action(async (app: string, address: string, flags: ClientFlags & { undo?: boolean }) => {
      const client = connect(flags);
      const body = { address, drained: !flags.undo };
      await onTarget(client, app, (at) => client.post(`${at}/executors/drain`, body));
      show(flags, body, () => `${address} ${flags.undo ? 'takes work again' : 'takes no new work'}.`);
    });

  clientCommand(program, 'nodes', 'list the servers that are running').action(async (flags: ClientFlags) => {
    show(flags, await connect(flags).list<Node>('/nodes'), nodeTable);
  });

  clientCommand(program, 'audit [app]', 'list who changed what, newest first')
    .option('-s, --search <text>', 'part of the actor, action, target or reason')
    .option('-n, --limit <number>', 'how many, up to 200', wholeNumber, 50)
    .action(listAudit);

  changeCommand(program, 'release', 'let schedules go on after a restore from backup')
    .requiredOption('--from <time>', 'now, or a time; earlier instants are recorded as skipped')
    .action(async (flags: ClientFlags & { from: string }) => {
      const from = flags.from === 'now' ? 'now' : await instantOf('--from', flags.from);
      show(flags, await connect(flags).post<HoldInfo>('/hold/release', { from }), () => 'Schedules are released.');
    });

  changeCommand(program, 'api', 'make any call under /api/v1, and print its answer')
    .addArgument(new Argument('<method>').choices(['GET', 'PUT', 'POST', 'PATCH', 'DELETE']))
    .argument('<path>', 'such as /users')
    .argument('[body]', 'JSON, or - to read it from standard input')
    .action(callApi);
}

function addIncidentCommands(program: Command): void {
  clientCommand(program, 'incidents [target]', 'list the open incidents: all, or those of an app or app/job')
    .option('--resolved', 'the resolved ones instead')
    .option('-n, --limit <number>', 'how many', wholeNumber, 100)
    .action(async (target: string | undefined, flags: ClientFlags & { resolved?: boolean; limit: number }) => {
      const query = { ...targetOf(target), state: flags.resolved ? 'resolved' : 'open' };
      show(flags, await connect(flags).list<Incident>('/incidents', query, flags.limit), incidentTable);
    });

  for (const [verb, help] of [
    ['acknowledge', 'take an incident on, which stops its reminders'],
    ['close', 'close an incident'],
  ]) {
    changeCommand(program, `${verb}`, `${help}`)
      .argument('<incident>', 'its number', wholeNumber)
      .action(async (id: number, flags: ClientFlags) => {
        const incident = await connect(flags).post<Incident>(`/incidents/${id}/${verb}`);
        show(flags, incident, () => incidentTable([incident]));
      });
  }

  changeCommand(program, 'silence <target>', 'send no alerts for a while about an app or app/job')
    .option('--for <duration>', 'how long', '1h')
    .option('--undo', 'lift the silence')
    .action(async (name: string, flags: ClientFlags & { for: string; undo?: boolean }) => {
      const client = connect(flags);
      const body = flags.undo ? undefined : { for: flags.for, comment: flags.reason };
      const silence = await onTarget(client, name, (at) =>
        client.call<Silence | null>(body ? 'PUT' : 'DELETE', `${at}/silence`, { body }),
      );
      show(
        flags,
        silence,
        () => `${name} ${silence ? `is silenced until ${localTime(silence.until)}` : 'alerts again'}.`,
      );
    });
}

function statusText({ waiting, running, ...troubles }: Concerns): string {
  const sections = Object.entries(troubles)
    .filter(([, { runs }]) => runs > 0)
    .map(([kind, { runs, jobs, capped, examples }]) => {
      const heading = `${kind}: ${capped ? 'over ' : ''}${counted(runs, 'run')} of ${counted(jobs, 'job')}`;
      return `${heading}\n${runTable(examples.map(({ run }) => run))}`;
    });
  const calm =
    sections.length === 0 ? 'Nothing is stuck or late, and nothing failed or was missed in the last day. ' : '';
  return [...sections, `${calm}${running.runs} running, ${waiting.runs} waiting.`].join('\n\n');
}

function incidentTable(incidents: Incident[]): string {
  return table(incidents, {
    INCIDENT: (incident) => incident.id,
    ABOUT: ({ app, name }) => (app ? `${app}/${name}` : name),
    KIND: (incident) => incident.kind,
    STATE: ({ state, acknowledged }) => (acknowledged ? `${state}, acknowledged by ${acknowledged.by}` : state),
    OPENED: (incident) => localTime(incident.openedAt),
    RUN: (incident) => incident.runId,
    ERROR: (incident) => incident.error ?? incident.reason,
  });
}

function executorTable(executors: Executor[]): string {
  return table(executors, {
    APP: (executor) => executor.app,
    ADDRESS: (executor) => executor.address,
    STATE: ({ health, drained, draining }) => (drained || draining ? `${health}, drained` : health),
    HEARTBEAT: (executor) => localTime(executor.beatAt),
    TROUBLE: (executor) => executor.trouble,
  });
}

function nodeTable(nodes: Node[]): string {
  return table(nodes, {
    HOST: (node) => node.host,
    PID: (node) => node.pid,
    VERSION: (node) => node.version,
    STARTED: (node) => localTime(node.startedAt),
    APPS: (node) => node.apps.length,
    LAG: (node) => `${Math.round(node.lagMs)} ms`,
  });
}

async function listAudit(
  app: string | undefined,
  flags: ClientFlags & { search?: string; limit: number },
): Promise<void> {
  const client = connect(flags);
  const list = (at: string): Promise<AuditEntryView[]> =>
    client.list(`${at}/audit`, { text: flags.search }, flags.limit);
  show(flags, await (app === undefined ? list('') : onTarget(client, app, list)), (entries) =>
    table(entries, {
      AT: (entry) => localTime(entry.at),
      WHO: (entry) => entry.actor,
      ACTION: (entry) => entry.action,
      APP: (entry) => entry.app,
      TARGET: (entry) => entry.target,
      REASON: (entry) => entry.reason,
    }),
  );
}

async function callApi(method: string, target: string, json: string | undefined, flags: ClientFlags): Promise<void> {
  const given = json === '-' ? await text(process.stdin) : json;
  let body: unknown;
  try {
    body = given && JSON.parse(given);
  } catch (error) {
    throw new Problem('invalid', 'invalid-json', `The body is not JSON: ${(error as Error).message}`);
  }
  const answer = await connect(flags).call(method, target.replace(/^\/?(api\/v1\/)?/, '/'), { body });
  print(JSON.stringify(answer, null, 2));
}
