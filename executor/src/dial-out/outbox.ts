import type { Ending, Execution } from '../execution.ts';
import { BATCH_LENGTH, REPORT_WINDOW, type Report, type WireLog, type WireResult } from './protocol.ts';

const LIVE_LOG_MS = 250;
/** About what one result or chunk takes in a frame, apart from its text. */
const ITEM_LENGTH = 50;

interface Sent {
  readonly frame: string;
  readonly ended: readonly Execution[];
}

/** Results and log lines on their way to the server. Each is kept, and sent again, until the server acknowledges it. */
export class Outbox {
  #send: ((frame: string) => void) | null = null;
  #ended: Execution[] = [];
  readonly #logging = new Set<Execution>();
  readonly #unacknowledged = new Map<number, Sent>();
  #unacknowledgedLength = 0;
  #seq = 0;
  #flushDue = false;
  #logTimer: NodeJS.Timeout | null = null;
  #logsDue = false;

  connect(send: (frame: string) => void): void {
    this.#send = send;
    for (const { frame } of this.#unacknowledged.values()) send(frame);
    this.#flush();
  }

  disconnect(): void {
    this.#send = null;
  }

  logged(execution: Execution): void {
    this.#logging.add(execution);
    this.#logTimer ??= setTimeout(() => {
      this.#logTimer = null;
      this.#logsDue = true;
      this.#flush();
    }, LIVE_LOG_MS).unref();
  }

  ended(execution: Execution): void {
    this.#ended.push(execution);
    if (execution.log) this.#logging.delete(execution);
    if (this.#flushDue) return;
    this.#flushDue = true;
    setImmediate(() => {
      this.#flushDue = false;
      this.#flush();
    });
  }

  /** Returns the attempts whose results were in that report. */
  acknowledge(seq: number): readonly Execution[] {
    const sent = this.#unacknowledged.get(seq);
    if (!sent) return [];
    this.#unacknowledged.delete(seq);
    this.#unacknowledgedLength -= sent.frame.length;
    this.#flush();
    return sent.ended;
  }

  #flush(): void {
    // What the window holds back stays in the attempts' own logs, which are capped.
    while (this.#send && this.#unacknowledgedLength < REPORT_WINDOW) {
      this.#logsDue &&= this.#logging.size > 0;
      if (this.#ended.length === 0 && !this.#logsDue) return;
      const sent = this.#pack(++this.#seq);
      this.#unacknowledged.set(this.#seq, sent);
      this.#unacknowledgedLength += sent.frame.length;
      this.#send(sent.frame);
    }
  }

  #pack(seq: number): Sent {
    const logs: WireLog[] = [];
    const results: WireResult[] = [];
    let length = 0;
    for (const execution of this.#ended) {
      if (length >= BATCH_LENGTH) break;
      const { succeeded, message, final } = execution.ending as Ending;
      const outcome = succeeded ? 'succeeded' : 'failed';
      const { id } = execution.task;
      results.push(message === null ? { id, outcome } : { id, outcome, message, final });
      length += ITEM_LENGTH + (message?.length ?? 0) + takeLog(execution, logs);
    }
    for (const execution of this.#logsDue ? this.#logging : []) {
      if (length >= BATCH_LENGTH) break;
      this.#logging.delete(execution);
      length += takeLog(execution, logs);
    }
    const report: Report = { type: 'report', seq, logs, results };
    return { frame: JSON.stringify(report), ended: this.#ended.splice(0, results.length) };
  }
}

/** Moves what is new in an attempt's log to `logs`, and says how long it is. */
function takeLog({ task, log }: Execution, logs: WireLog[]): number {
  if (!log) return 0;
  const start = log.takeStart();
  const end = log.takeEnd();
  const chunks = [...start, ...end.chunks];
  if (chunks.length > 0) logs.push({ id: task.id, chunks, gap: end.gap ?? undefined });
  return chunks.reduce((sum, chunk) => sum + ITEM_LENGTH + chunk.text.length, 0);
}
