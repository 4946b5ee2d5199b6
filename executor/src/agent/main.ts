#!/usr/bin/env node
import { messageOf } from '../handler.ts';
import { Agent } from './agent.ts';
import { readAgentOptions, USAGE } from './command-line.ts';

try {
  const options = readAgentOptions(process.argv.slice(2), process.env);
  if (options) await new Agent(options).start();
  else console.log(USAGE);
} catch (error) {
  console.error(`belfry-agent: ${messageOf(error)}`);
  process.exitCode = 1;
}
