import { FinalError } from './handler.ts';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of https://standardschema.dev that is used here. Zod, Valibot and ArkType all provide it. */
export interface StandardSchema<Output> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
  };
}

/** Offers the schema the text itself, and then the JSON value that it spells. Empty text spells `undefined`. */
export async function readParameter<Output>(schema: StandardSchema<Output>, text: string): Promise<Output> {
  const asText = await schema['~standard'].validate(text);
  if (!asText.issues) return asText.value;

  let value: unknown;
  try {
    value = text.trim() === '' ? undefined : JSON.parse(text);
  } catch {
    throw refusal(asText.issues, ', and it is not JSON');
  }
  const asJson = await schema['~standard'].validate(value);
  if (asJson.issues) throw refusal(asJson.issues, '');
  return asJson.value;
}

function refusal(issues: readonly Issue[], remark: string): FinalError {
  const described = issues.map(({ path, message }) => {
    const keys = path?.map((step) => String(typeof step === 'object' ? step.key : step));
    return keys?.length ? `${keys.join('.')}: ${message}` : message;
  });
  return new FinalError(`The parameter is not valid${remark}: ${described.join('; ')}`);
}
