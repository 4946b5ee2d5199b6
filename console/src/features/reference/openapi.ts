/** As much of OpenAPI as the reference shows. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  default?: unknown;
  description?: string;
}

type Content = { content?: Record<string, { schema?: Schema }> };

export interface Operation {
  summary?: string;
  description?: string;
  tags?: string[];
  'x-right'?: string;
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface Field {
  name: string;
  type: string;
  description: string | undefined;
}

const DEEPEST = 3;

export function schemaIn(part: Content | undefined): Schema | undefined {
  return part?.content?.['application/json']?.schema;
}

export function typeOf(schema: Schema): string {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const type =
    choices?.join(' | ') ?? schema.anyOf?.map(typeOf).join(' | ') ?? [schema.type ?? 'object'].flat().join(' | ');
  if (schema.items) return `[${typeOf(schema.items)}]`;
  return schema.default === undefined ? type : `${type} = ${JSON.stringify(schema.default)}`;
}

/** Nested fields follow their parent, with dotted names. */
export function fieldsOf(document: Document, schema: Schema | undefined, trail: string[] = []): Field[] {
  if (!schema || trail.length === DEEPEST) return [];
  const inner = schema.$ref
    ? document.components.schemas[schema.$ref.split('/').at(-1) ?? '']
    : (schema.items ?? schema.anyOf?.[0]);
  if (inner) return fieldsOf(document, inner, trail);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    { name: [...trail, name].join('.'), type: typeOf(field), description: field.description },
    ...fieldsOf(document, field, [...trail, name]),
  ]);
}
