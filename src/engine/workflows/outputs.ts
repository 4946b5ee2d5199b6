/** Steps' outputs as later steps use them. Numbers keep every digit, since Java's ids do not fit JavaScript's. */
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import { Problem } from '../../problem.ts';
import type { StepRecord } from '../records.ts';

export const MAX_ITEMS = 100_000;
/**
 * The most that a step's gathered output, or a parameter made from outputs, may hold. In Chinese it still fits
 * MariaDB's default packet, and in any script a dial-out frame.
 */
export const MAX_PASSED_CHARACTERS = 4 * 1024 * 1024;

export type StepResult = Pick<StepRecord, 'state' | 'reason' | 'output'>;

function unusable(step: string, why: string): Problem {
  return new Problem('invalid', 'unusable-output', `The output of step ${step} ${why}`);
}

/** An output that was too large to keep must not pass for an empty one. */
export function outputOfStep(name: string, step: StepResult | undefined): string | null {
  if (step?.reason !== 'output-too-large') return step?.output ?? null;
  throw unusable(name, `was over the limit of ${MAX_PASSED_CHARACTERS} characters, and was not kept.`);
}

export function readJson(step: string, output: string | null): unknown {
  if (output === null) throw unusable(step, 'is empty, and JSON was needed.');
  try {
    return parse(output);
  } catch (error) {
    const cut = /^\s*[[{]/.test(output) && !/[\]}]\s*$/.test(output);
    const cause = cut
      ? `it ends after ${output.length} characters, so it seems to have been cut`
      : (error as Error).message;
    throw unusable(step, `is not valid JSON: ${cause}.`);
  }
}

function asParam(value: unknown): string {
  return typeof value === 'string' ? value : (stringify(value) ?? '');
}

/** The parameter of each shard of a step that fans out over this output. */
export function itemsOf(step: string, output: string | null): string[] {
  const list = readJson(step, output);
  if (!Array.isArray(list)) throw unusable(step, 'is not a JSON list.');
  if (list.length > MAX_ITEMS) throw unusable(step, `has ${list.length} items, over the limit of ${MAX_ITEMS}.`);
  return list.map(asParam);
}

/** `output` is what `readJson` made of it. */
export function partOfOutput(step: string, output: unknown, path: readonly string[]): string {
  let part = output;
  for (const key of path) {
    if (typeof part !== 'object' || part === null || isLosslessNumber(part) || !Object.hasOwn(part, key)) {
      throw unusable(step, `has no ${path.join('.')}.`);
    }
    part = (part as Record<string, unknown>)[key];
  }
  return asParam(part);
}

/** For conditions: the output as JSON if it is JSON, and otherwise as text. */
export function outputValue(output: string | null): unknown {
  // Most text that is not JSON shows it at once, and a failed parse is slow.
  if (output === null || !/^\s*[[{"\dtfn-]/.test(output)) return output;
  try {
    return JSON.parse(output);
  } catch {
    return output;
  }
}

/** The outputs of a step's shards as one JSON list, in the shards' order. */
export function gatherOutputs(outputs: readonly (string | null)[]): string {
  return `[${outputs.map((output) => (outputValue(output) === output ? JSON.stringify(output) : output)).join(',')}]`;
}
