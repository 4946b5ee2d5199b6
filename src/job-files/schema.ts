/** The JSON Schema of a job file. Editors use it, and the reader takes each field's type from it. */
import { z } from 'zod';
import { jobSpec, nameSpec } from '../engine/job-spec.ts';

export interface Shape {
  type?: string | string[];
  anyOf?: Shape[];
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  patternProperties?: Record<string, Shape>;
  items?: Shape;
  [keyword: string]: unknown;
}

const jobFile = z
  .strictObject({
    app: nameSpec.describe('The app that the jobs belong to.'),
    exported: z.string().optional().describe("Written by belfry export: which of the server's edits this includes."),
    jobs: z.record(nameSpec, jobSpec).describe('The jobs, by name.'),
  })
  .meta({ title: 'Belfry job file' });

export function jobFileShape(): Shape {
  const shape = z.toJSONSchema(jobFile, { io: 'input', target: 'draft-7' }) as Shape;
  eachShape(shape, (part) => {
    if (!part.properties?.source || !part.properties.language) return;
    part.properties.file = { type: 'string', description: 'In place of source: a path from the folder of this file.' };
    part.required = ['language'];
    part.oneOf = [{ required: ['source'] }, { required: ['file'] }];
  });
  // As in Compose files, these hold what anchors share.
  return { ...shape, patternProperties: { '^x-': {} } };
}

/** For editors, which see a file before its values are filled in, and not all of which know `\p` in a pattern. */
export function schemaForEditors(): string {
  const schema = jobFileShape();
  const placeholder = { type: 'string', pattern: '\\$\\{\\{' };
  eachShape(schema, (part) => {
    if (`${part.pattern}`.includes('\\p{')) delete part.pattern;
    delete part.propertyNames;
    for (const [name, field] of Object.entries(part.properties ?? {})) {
      const strict = field.enum || field.format || field.pattern || field.anyOf || field.type !== 'string';
      if (!strict || field.type === 'object' || field.type === 'array') continue;
      const { description, default: fallback, ...rule } = field;
      (part.properties ?? {})[name] = { description, default: fallback, anyOf: [rule, placeholder] };
    }
  });
  return JSON.stringify(schema, null, 2);
}

/** Visits the innermost first. */
function eachShape(shape: Shape, visit: (part: Shape) => void): void {
  const parts = [...Object.values(shape.properties ?? {}), shape.additionalProperties, shape.items];
  for (const part of parts) if (typeof part === 'object') eachShape(part, visit);
  visit(shape);
}
