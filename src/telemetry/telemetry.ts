import type { Logger } from 'pino';
import type { Output } from '../engine/output.ts';
import type { Observer } from '../node/node.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../store/database.ts';
import { installationId } from '../store/installation.ts';
import { RunCounts } from './run-counts.ts';
import type { Tracer } from './tracer.ts';

/** Null unless the standard variables ask for traces. Only then is the SDK loaded, which reads the rest of them. */
async function openTracer(database: Database, env: NodeJS.ProcessEnv, log: Logger): Promise<Tracer | null> {
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporters = env.OTEL_TRACES_EXPORTER?.toLowerCase() || (endpoint ? 'otlp' : 'none');
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || !exporters.includes('otlp')) return null;
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    const message = `OTEL_EXPORTER_OTLP_PROTOCOL: must be http/protobuf or http/json, not ${protocol}`;
    throw new Problem('invalid', 'invalid-setting', message);
  }
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  const { Tracer } = await import('./tracer.ts');
  return new Tracer(new OTLPTraceExporter(), await installationId(database), log);
}

/** Sees what a node stores, for metrics and traces. */
export class Telemetry implements Observer {
  readonly counts = new RunCounts();
  readonly #tracer: Tracer | null;

  static async open(database: Database, env: NodeJS.ProcessEnv, log: Logger): Promise<Telemetry> {
    return new Telemetry(await openTracer(database, env, log));
  }

  private constructor(tracer: Tracer | null) {
    this.#tracer = tracer;
  }

  committed(ms: number): void {
    this.counts.commits.observe(ms);
  }

  stored(app: string, output: Output): void {
    this.counts.count(app, output);
    this.#tracer?.record(app, output);
  }

  traceparent(rootId: number, attemptId: number): string | undefined {
    return this.#tracer?.traceparent(rootId, attemptId);
  }

  async close(): Promise<void> {
    await this.#tracer?.shutdown();
  }
}
