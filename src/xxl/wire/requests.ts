import type { Action, AttemptRef, Delivery, Peer, ScriptLanguage } from '../../links/link.ts';

export const TOKEN_HEADER = 'XXL-JOB-ACCESS-TOKEN';
export const APP_HEADER = 'XXL-JOB-APPNAME';

export type Endpoint = 'run' | 'trigger' | 'beat' | 'idleBeat' | 'kill' | 'log';

export const GLUE_TYPES: Readonly<Record<ScriptLanguage, string>> = {
  shell: 'GLUE_SHELL',
  python: 'GLUE_PYTHON',
  python2: 'GLUE_PYTHON2',
  node: 'GLUE_NODEJS',
  php: 'GLUE_PHP',
  powershell: 'GLUE_POWERSHELL',
  groovy: 'GLUE_GROOVY',
};

export type RunnableAction = Exclude<Action, { kind: 'http' }>;

/** A request up to the value of its Content-Length. */
export function requestHead(url: URL, endpoint: Endpoint, { app, token }: Peer): string {
  return [
    `POST ${url.pathname.replace(/\/+$/, '')}/${endpoint} HTTP/1.1`,
    `Host: ${url.host}`,
    'Content-Type: application/json',
    ...(token === null ? [] : [`${TOKEN_HEADER}: ${headerValue(token)}`]),
    `${APP_HEADER}: ${headerValue(app)}`,
    'Content-Length: ',
  ].join('\r\n');
}

export function withBody(head: string, body: string): string {
  return `${head}${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** Percent-encodes all but printable ASCII: a line break would end the header, and some servers refuse the rest. */
function headerValue(text: string): string {
  return text.replace(/[^ -~]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

/** Written out by hand, as stringifying an object costs several times as much on the busiest path there is. */
export function runBody(delivery: Delivery, action: RunnableAction, guarded: boolean, timeoutSeconds: number): string {
  const what =
    action.kind === 'handler'
      ? `"executorHandler":${JSON.stringify(action.handler)},"glueType":"BEAN","glueSource":"","glueUpdatetime":0`
      : `"executorHandler":"","glueType":"${GLUE_TYPES[action.language]}",` +
        `"glueSource":${JSON.stringify(action.source)},"glueUpdatetime":${action.revision}`;
  return (
    `{"jobId":${delivery.jobId},"logId":${delivery.id},"logDateTime":${delivery.sentAt},${what},` +
    `"executorParams":${JSON.stringify(delivery.param)},"executorTimeout":${timeoutSeconds},` +
    `"executorBlockStrategy":"${guarded ? 'DISCARD_LATER' : 'SERIAL_EXECUTION'}",` +
    `"broadcastIndex":${delivery.shard},"broadcastTotal":${delivery.shards}}`
  );
}

/** The time field is spelled one way up to 3.4, and the other from 3.5. */
export function logBody({ id, sentAt }: Pick<AttemptRef, 'id' | 'sentAt'>, fromLineNum: number): object {
  return { logId: id, logDateTim: sentAt, logDateTime: sentAt, fromLineNum };
}
