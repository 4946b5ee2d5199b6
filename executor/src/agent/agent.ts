import { Executor, type ExecutorOptions } from '../dial-out/executor.ts';
import type { Action, Offers } from '../dial-out/protocol.ts';
import type { Perform } from '../execution.ts';
import { callHttp, type HttpSettings } from './http-job.ts';
import { runScript, type ScriptSettings } from './script.ts';

/** After the KILL, for the script's last output and its result to reach the server. */
const REPORT_MS = 5000;

export interface AgentOptions extends ExecutorOptions {
  readonly scripts: ScriptSettings;
  readonly http: HttpSettings;
}

/** An executor that also runs the scripts and HTTP jobs that its settings allow, whatever a server sends it. */
export class Agent extends Executor {
  readonly #scripts: ScriptSettings;
  readonly #http: HttpSettings;

  constructor({ scripts, http, ...options }: AgentOptions) {
    super({ abortWaitMs: scripts.killGraceMs + REPORT_MS, ...options });
    this.#scripts = scripts;
    this.#http = http;
  }

  protected override offers(): Offers {
    return { ...super.offers(), scripts: this.#scripts.languages, http: !this.#http.hosts.isEmpty };
  }

  protected override performerFor(action: Action): Perform | undefined {
    if (action.kind === 'script') {
      const language = this.#scripts.languages.find((enabled) => enabled === action.language);
      return language && ((run, execution) => runScript(language, action.source, run, execution, this.#scripts));
    }
    if (action.kind === 'http' && !this.#http.hosts.isEmpty) return (run) => callHttp(action, run, this.#http);
    return super.performerFor(action);
  }
}
