import type { z } from 'zod';
import type { Client } from '../cli/client.ts';

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  /** Resolves to what is shown as JSON. A `Problem` is shown as the tool's error. */
  call(client: Client, input: z.output<Input>): Promise<unknown>;
}

export function tool<Input extends z.ZodObject>(description: string, input: Input, call: Tool<Input>['call']): Tool {
  return { description, input, call };
}
