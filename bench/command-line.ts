import { type Command, InvalidArgumentError } from 'commander';

export function numberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}

/** Runs a command whose action says whether all went well, and ends the process accordingly. */
export async function runAndExit(command: Command, action: () => Promise<boolean>): Promise<never> {
  command.parse();
  const passed = await action().catch((error: Error) => command.error(error.message, { exitCode: 2 }));
  process.exit(passed ? 0 : 1);
}
