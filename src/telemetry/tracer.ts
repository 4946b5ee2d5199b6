/**
 * One trace for each run. A span's ids follow from the id of its run or attempt, and it is exported whole when that
 * ends, so nothing is kept meanwhile and a trace survives a restart or a move to another node.
 */
import { createHash } from 'node:crypto';
import {
  type Context,
  DiagLogLevel,
  diag,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Logger } from 'pino';
import type { Output } from '../engine/output.ts';
import type { Attempt, Run } from '../engine/state/run.ts';
import { VERSION } from '../version.ts';

const MAX_MESSAGE = 500;

export class Tracer {
  readonly #provider: BasicTracerProvider;
  /** Keeps two installations that report to one collector apart. */
  readonly #installation: string;
  /** What the SDK is given when it next asks for ids. */
  #ids = { traceId: '', spanId: '' };

  constructor(exporter: SpanExporter, installation: string, log: Logger) {
    // Without this, the SDK says nothing of a collector that is down.
    const warn = (cause: string): void =>
      log.warn({ cause: String(cause).slice(0, MAX_MESSAGE) }, 'trouble with traces');
    diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
    const service = resourceFromAttributes({ 'service.name': 'belfry', 'service.version': VERSION });
    this.#installation = installation;
    this.#provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(service)
        .merge(detectResources({ detectors: [envDetector] })),
      idGenerator: { generateTraceId: () => this.#ids.traceId, generateSpanId: () => this.#ids.spanId },
      spanProcessors: [new BatchSpanProcessor(exporter)],
    });
  }

  /** The W3C header that makes a handler's spans children of its attempt. */
  traceparent(rootId: number, attemptId: number): string {
    const { traceId, traceFlags } = this.#root(rootId).spanContext();
    return `00-${traceId}-${this.#digest(`attempt ${attemptId}`, 16)}-0${traceFlags & 1}`;
  }

  record(app: string, { endedAttempts, endedRuns }: Output): void {
    for (const attempt of endedAttempts) this.#recordAttempt(app, attempt);
    for (const run of endedRuns) this.#recordRun(app, run);
  }

  shutdown(): Promise<void> {
    return this.#provider.shutdown();
  }

  #recordRun(app: string, run: Run): void {
    const { id, rootId, detail, endedAt, state, reason } = run;
    const job = (run.job.workflow ?? run.job).name;
    const attributes = {
      'belfry.app': app,
      'belfry.job': job,
      'belfry.step': detail?.step?.name,
      'belfry.run.id': id,
      'belfry.run.cause': run.cause,
      'belfry.run.planned_at': new Date(run.plannedAt).toISOString(),
      'belfry.state': state,
      'belfry.reason': reason ?? undefined,
    };
    const name = run.cause === 'step' ? `step ${detail?.step?.name}` : `run ${app}/${job}`;
    const options = { attributes, startTime: new Date(Math.min(run.dueAt, endedAt as number)) };
    const parent = detail?.step ? this.#under(rootId, detail.step.runId) : ROOT_CONTEXT;
    const span = this.#start(name, rootId, `run ${id}`, options, parent);
    if (state === 'failed' || state === 'missed')
      span.setStatus({ code: SpanStatusCode.ERROR, message: reason ?? state });
    span.end(new Date(endedAt as number));
  }

  #recordAttempt(app: string, attempt: Attempt): void {
    const { id, state, reason, message, runId } = attempt;
    const { rootId } = attempt.of.run;
    const attributes = {
      'belfry.app': app,
      'belfry.attempt.id': id,
      'belfry.attempt.number': attempt.number,
      'belfry.shard': attempt.shard,
      'belfry.executor': attempt.executor,
      'belfry.state': state,
      'belfry.reason': reason ?? undefined,
    };
    const options = { kind: SpanKind.CLIENT, attributes, startTime: new Date(attempt.sentAt) };
    const span = this.#start('attempt', rootId, `attempt ${id}`, options, this.#under(rootId, runId));
    if (state !== 'succeeded' && state !== 'cancelled') {
      span.setStatus({ code: SpanStatusCode.ERROR, message: message?.slice(0, MAX_MESSAGE) ?? state });
    }
    span.end(new Date(attempt.endedAt as number));
  }

  /** A span that is never ended, and so never exported. It tells what the sampler makes of the trace. */
  #root(rootId: number): Span {
    return this.#start('run', rootId, `run ${rootId}`, {}, ROOT_CONTEXT);
  }

  #under(rootId: number, runId: number): Context {
    const spanId = this.#digest(`run ${runId}`, 16);
    return trace.setSpanContext(ROOT_CONTEXT, { ...this.#root(rootId).spanContext(), spanId });
  }

  #start(name: string, rootId: number, of: string, options: SpanOptions, parent: Context): Span {
    this.#ids = { traceId: this.#digest(`trace ${rootId}`, 32), spanId: this.#digest(of, 16) };
    return this.#provider.getTracer('belfry', VERSION).startSpan(name, options, parent);
  }

  #digest(of: string, digits: number): string {
    return createHash('sha256').update(`${this.#installation} ${of}`).digest('hex').slice(0, digits);
  }
}
