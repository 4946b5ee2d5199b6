// How each kind of executor words things, for the stand-in.

export const DIALECTS = ['2.2', '2.4', '3.2', '3.3', '3.5', 'go', 'python', 'node', 'dotnet'] as const;
export type Dialect = (typeof DIALECTS)[number];

export interface RunRequest {
  jobId: number;
  logId: number;
  logDateTime: number;
  executorHandler: string;
  executorParams: string;
  executorBlockStrategy: string;
  executorTimeout: number;
  glueType: string;
  glueSource: string;
  glueUpdatetime: number;
  broadcastIndex: number;
  broadcastTotal: number;
}

export interface Verdict {
  code: number;
  message?: unknown;
}

export const isJava = (dialect: Dialect) => /^\d/.test(dialect);
const usesData = (dialect: Dialect) => dialect === '3.3' || dialect === '3.5';

export function addressOf(dialect: Dialect, port: number) {
  const tail = dialect === 'node' ? '/job' : dialect === 'go' || dialect === 'python' ? '' : '/';
  return `http://127.0.0.1:${port}${tail}`;
}

export function success(dialect: Dialect, payload?: unknown) {
  if (usesData(dialect)) return { code: 200, msg: 'Success', data: payload };
  if (isJava(dialect)) return { code: 200, content: payload };
  return { code: 200, msg: dialect === 'go' ? '' : null, content: payload };
}

export const failure = (msg: string) => ({ code: 500, msg });

export function callbackBody(dialect: Dialect, results: { request: RunRequest; verdict: Verdict }[]) {
  const items = results.map(({ request, verdict: { code, message } }) => ({
    logId: request.logId,
    [dialect === '3.5' ? 'logDateTime' : 'logDateTim']: request.logDateTime,
    ...(dialect !== '2.2' && { handleCode: code, handleMsg: message }),
    ...(['2.2', 'go', 'python', 'dotnet'].includes(dialect) && { executeResult: { code, msg: message } }),
  }));
  return dialect === '3.5' ? { callbackList: items } : items;
}

/** Null for the executors that check no token. */
export function tokenRefusal(dialect: Dialect) {
  if (dialect === 'go' || dialect === 'python') return null;
  if (dialect === 'node') return failure('Access token incorrect.');
  return failure(dialect === 'dotnet' ? 'ACCESS-TOKEN Auth Fail' : 'The access token is wrong.');
}

export function busyRefusal(dialect: Dialect, request: RunRequest) {
  if (dialect === 'go') return goRefusal(request, 'There are tasks running');
  if (dialect === 'node') return failure('There is already have a same job is running.');
  if (dialect === 'python') return failure(`The same job [${request.executorParams}] is already executing`);
  return failure('block strategy effect：Discard Later');
}

export function handlerRefusal(dialect: Dialect, request: RunRequest) {
  if (dialect === 'go') return goRefusal(request, 'Task not registered');
  if (dialect === 'node') return failure(`No matched jobHandler: ${request.executorHandler}`);
  if (dialect === 'python') return failure(`handler ${request.executorHandler} not found.`);
  return failure(`job handler [${request.executorHandler}] not found.`);
}

export function repeatRefusal(dialect: Dialect, { logId }: RunRequest) {
  if (dialect === 'dotnet') return failure('repeat job task!');
  return failure(`${dialect === '3.5' ? 'repeat' : 'repeate'} trigger job, logId:${logId}`);
}

const goRefusal = (request: RunRequest, message: string) =>
  callbackBody('go', [{ request, verdict: { code: 500, message } }]);

export function idleKillReply(dialect: Dialect) {
  if (dialect === 'go') return failure('');
  if (dialect === 'python' || dialect === 'dotnet') return success(dialect);
  const said = 'job thread already killed.';
  return usesData(dialect) ? success(dialect, said) : { code: 200, msg: said };
}

/** What is reported for a killed run, or null where that is whatever the handler gives. */
export function killedVerdict(dialect: Dialect): Verdict | null {
  if (dialect === 'go' || dialect === 'dotnet') return null;
  if (dialect === 'python') return { code: 500, message: 'CancelledError' };
  if (dialect === 'node') return { code: 200, message: 'Job Task is killed.' };
  return { code: 500, message: 'scheduling center kill job. [job running, killed]' };
}

export type LogEvent =
  | { kind: 'start' }
  | { kind: 'output'; text: string }
  | { kind: 'returned'; verdict: Verdict }
  | { kind: 'threw'; error: string; killed: boolean };

/** The text that an event adds to a run's log. */
export function logText(dialect: Dialect, { jobId, logId, executorParams }: RunRequest, event: LogEvent) {
  const own = event.kind !== 'output';
  if (dialect === 'python' || dialect === 'node') {
    const python = dialect === 'python';
    const stamp = python
      ? `2027-01-02 10:00:00.000 [MainThread] [${logId}] INFO ${own ? '/pyxxl/executor.py(_run:1)' : '/app.py(job:1)'} - `
      : '1/2/2027, 10:00:00 AM [XXL-JOB] info: ';
    if (event.kind === 'output') return `${stamp}${event.text}\n`;
    if (!python) return `${stamp}Job Task: ${jobId} is ${event.kind === 'start' ? 'running' : 'finished'}: ${logId}\n`;
    if (event.kind === 'start') return `${stamp}Start job jobId=${jobId} logId=${logId} [${executorParams}]\n`;
    const finished = event.kind === 'returned' && event.verdict.code === 200;
    return `${stamp}${finished ? `Job finished jobId=${jobId} logId=${logId}` : 'Traceback'}\n`;
  }
  const stamp = `2027-01-02 10:00:00 [${own ? 'com.xxl.job.core.thread.JobThread#run' : 'app.Job#execute'}]-[1]-[Thread-1] `;
  const rule = '<br>-----------';
  if (event.kind === 'output') return `${stamp}${event.text}\n`;
  if (event.kind === 'start')
    return `${stamp}${rule} xxl-job job execute start -----------${rule} Param:${executorParams}\n`;
  if (event.kind === 'threw') {
    const stop = event.killed ? `${stamp}${rule} JobThread toStop, stopReason:scheduling center kill job.\n` : '';
    return `${stop}${stamp}${rule} JobThread Exception:${event.error}\n${rule} xxl-job job execute end(error) -----------\n`;
  }
  const { code, message = null } = event.verdict;
  const result =
    dialect === '2.2'
      ? `ReturnT:ReturnT [code=${code}, msg=${message}, content=null]`
      : dialect === 'dotnet'
        ? `ReturnT:${code}`
        : `Result: handleCode=${code}, handleMsg = ${message}`;
  return `${stamp}${rule} xxl-job job execute end(finish) -----------${rule} ${result}\n`;
}

/** The reply to `/log`, given the log's text if there is one. */
export function logReply(dialect: Dialect, log: string | undefined, logId: number, fromLineNum: number) {
  const page = (toLineNum: number, logContent: string, isEnd: boolean) =>
    success(dialect, { fromLineNum, toLineNum, logContent, isEnd });
  if (dialect === 'go') return page(2, '这是日志默认返回，说明没有设置LogHandler', true);
  if (dialect === 'dotnet' && logId >= 2 ** 31) return failure('The id is not a 32-bit number');
  if (log === undefined) {
    if (dialect === 'node') return failure(`Log not found, logId: ${logId}`);
    if (dialect === 'python') return page(fromLineNum, 'No such logid logs.', false);
    return page(0, 'readLog fail, logFile not exists', true);
  }
  const lines = log.split(/(?<=\n)/);
  if (dialect === 'node') return page(lines.length, lines.slice(fromLineNum).join(''), false);
  const rest = lines.slice(fromLineNum - 1);
  if (dialect === 'python') {
    const shown = rest.slice(0, 1000);
    return page(fromLineNum + Math.max(shown.length - 1, 0), shown.join(''), rest.length < 1000);
  }
  return page(rest.length === 0 && usesData(dialect) ? 0 : lines.length, rest.join(''), false);
}
