/** Shells ask `belfry __complete` on each Tab, so completion never falls behind the commands. */
import { Argument, type Command } from 'commander';
import type { App } from '../api/rest/schemas/apps.ts';
import type { JobSummary } from '../api/rest/schemas/jobs.ts';
import { path } from './client.ts';
import { connect } from './command.ts';
import { print } from './terminal.ts';

const SERVER_WAIT_MS = 2000;
const MOST_NAMES = 1000;

const SCRIPTS = {
  bash: `_belfry() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(belfry __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ \${COMPREPLY[0]} == */ ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _belfry belfry`,
  zsh: `_belfry() {
  local -a found
  found=(\${(f)"$(belfry __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -S '' -- \${(M)found:#*/}
  compadd -- \${found:#*/}
  (( $#found )) || _files
}
compdef _belfry belfry`,
  fish: `function __belfry
  set -l word (commandline -ct)
  belfry __complete -- (commandline -opc)[2..] "$word" 2>/dev/null
end
complete -c belfry -a '(__belfry)'`,
};

export function addCompletionCommands(program: Command): void {
  program
    .command('completion')
    .description('print a script that completes commands, flags, apps and jobs')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));

  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    // A shell must not hang on a server that is away.
    setTimeout(() => process.exit(0), SERVER_WAIT_MS).unref();
    const typed = words.at(-1) ?? '';
    const found = await candidates(program, words.slice(0, -1), typed).catch(() => []);
    for (const word of found) if (word.startsWith(typed)) print(word);
  });
}

async function candidates(command: Command, before: string[], typed: string): Promise<readonly string[]> {
  const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(before[0] ?? ''));
  if (inner) return candidates(inner, before.slice(1), typed);
  const help = command.createHelp();
  if (typed.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  const takesValue = (word = ''): boolean =>
    command.options.some(({ long, short, required }) => required && [long, short].includes(word));
  if (takesValue(before.at(-1))) return [];
  if (command.commands.length > 0) return help.visibleCommands(command).map((each) => each.name());
  const given = before.filter((word, place) => !word.startsWith('-') && !takesValue(before[place - 1]));
  const argument = command.registeredArguments[given.length];
  return argument?.argChoices ?? namesFor(argument?.name() ?? '', typed);
}

async function namesFor(argument: string, typed: string): Promise<string[]> {
  if (!/^(app|target|.*job)$/.test(argument)) return [];
  const client = connect({});
  const [app = '', job] = typed.split('/');
  if (job === undefined) {
    const apps = await client.list<App>('/apps', { text: app }, MOST_NAMES);
    return apps.map(({ name }) => (argument === 'app' ? name : `${name}/`));
  }
  const jobs = await client.list<JobSummary>(path`/apps/${app}/jobs`, { text: job }, MOST_NAMES);
  return jobs.map(({ name }) => `${app}/${name}`);
}
