/** XXL-JOB's executor protocol, in the one shape that its servers from 2.2 to 3.4 all understand. */

export const TOKEN_HEADER = 'xxl-job-access-token';
export const SUCCESS = 200;
export const FAILURE = 500;
export const TIMED_OUT = 502;

export interface Reply {
  readonly code: number;
  readonly msg?: string;
  /** Servers up to 3.2 read `content`, and later ones `data`. */
  readonly content?: unknown;
  readonly data?: unknown;
}

export interface Trigger {
  readonly jobId: number;
  readonly logId: number;
  readonly logDateTime: number;
  readonly executorHandler?: string | null;
  readonly executorParams?: string | null;
  readonly executorBlockStrategy?: string | null;
  /** In seconds. */
  readonly executorTimeout?: number | null;
  readonly glueType?: string | null;
  readonly broadcastIndex?: number | null;
  readonly broadcastTotal?: number | null;
}

export interface Callback {
  readonly logId: number;
  readonly logDateTim: number;
  readonly handleCode: number;
  readonly handleMsg: string | null;
  /** Where 2.2 looks for the same. */
  readonly executeResult: { readonly code: number; readonly msg: string | null };
}

export const OK: Reply = { code: SUCCESS };

export function refuse(msg: string): Reply {
  return { code: FAILURE, msg };
}

export function callbackOf({ logId, logDateTime }: Trigger, code: number, msg: string | null): Callback {
  return { logId, logDateTim: logDateTime, handleCode: code, handleMsg: msg, executeResult: { code, msg } };
}
