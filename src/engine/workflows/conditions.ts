/** A step's `if`, in the Common Expression Language. */
import { Environment } from '@marcbachmann/cel-js';
import { Problem } from '../../problem.ts';
import { outputValue, type StepResult } from './outputs.ts';

/** Loops and regular expressions can take any time, and conditions are judged on the thread that fires jobs. */
const UNBOUNDED = /\b(all|exists|exists_one|map|filter|bind|matches|replace|split|join)\s*\(|\/\//;
const STRINGS = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;
const STEP_NAME = /\bsteps\s*(?:\.\s*(\w+)|\[\s*['"]([^'"]+)['"]\s*\])/g;

let environment: Environment | undefined;

function cel(): Environment {
  environment ??= new Environment({ limits: { maxAstNodes: 200, maxDepth: 32 } })
    .registerVariable('steps', 'map')
    .registerVariable('param', 'string');
  return environment;
}

function firstLine(error: unknown): string {
  return String((error as Error).message).split('\n')[0] ?? '';
}

function stepsNamedIn(condition: string): string[] {
  return [...condition.matchAll(STEP_NAME)].map(([, plain, quoted]) => plain ?? quoted ?? '');
}

export function conditionFault(condition: string, earlierSteps: ReadonlySet<string>): string | null {
  // Raw and triple-quoted strings would hide code from the pattern for ordinary ones.
  const unbounded = /[rR]['"]|'''|"""/.test(condition) ? condition : condition.replace(STRINGS, "''");
  const [found] = UNBOUNDED.exec(unbounded) ?? [];
  if (found) return `may not use ${found}: a condition has no loops, patterns or comments`;
  const checked = cel().check(condition);
  if (!checked.valid) return firstLine(checked.error);
  if (checked.type !== 'bool' && checked.type !== 'dyn') return `must be true or false, but is a ${checked.type}`;
  const unknown = stepsNamedIn(condition).find((name) => !earlierSteps.has(name));
  return unknown === undefined ? null : `names ${unknown}, which is no step that is needed before this one`;
}

export function holds(condition: string, param: string, stepNamed: (name: string) => StepResult | undefined): boolean {
  const steps = new Map<string, unknown>();
  for (const name of new Set(stepsNamedIn(condition))) {
    const step = stepNamed(name);
    if (!step) continue;
    // Without the key, a condition that reads an output which was not kept fails.
    const kept = step.reason !== 'output-too-large';
    steps.set(name, kept ? { state: step.state, output: outputValue(step.output) } : { state: step.state });
  }
  let verdict: unknown;
  try {
    verdict = cel().evaluate(condition, { steps, param });
  } catch (error) {
    throw new Problem('invalid', 'bad-condition', `The condition could not be judged: ${firstLine(error)}`);
  }
  if (typeof verdict === 'boolean') return verdict;
  throw new Problem('invalid', 'bad-condition', 'The condition is neither true nor false.');
}
