/** Plays the statements of a dump into XXL-JOB's tables, and passes over all that concern others. */
import { Problem } from '../../../problem.ts';
import { CATALOG, type CatalogTable, tableNamed } from '../source/source.ts';
import { DumpTable } from './dump-table.ts';
import { assignmentIn, conditionIn, evaluate, isMark, isWord, listIn, split, Unreadable } from './expressions.ts';
import { type Lexer, type Token, unescapePostgres } from './lexer.ts';

const MAX_STATEMENT_TOKENS = 200_000;
const MAX_FAULTS = 10_000;
const BEFORE_TABLE = /^(into|from|table|only|if|not|exists|ignore|low_priority|delayed|unlogged)$/;
const NOT_A_COLUMN = /^(primary|key|unique|index|constraint|fulltext|foreign|check|not|cluster)$/;
const VERBS = /^(insert|replace|update|delete|create|drop|truncate|commit|alter)$/;

interface Target {
  readonly table: DumpTable | undefined;
  readonly columns: string[] | undefined;
  readonly onClash: Parameters<DumpTable['insert']>[3];
}

export class Statements {
  readonly tables: Record<CatalogTable | 'log', DumpTable>;
  readonly faults: { subject: string; detail: string }[] = [];
  /** Whether any statement named one of the tables. */
  isRelevant = false;
  readonly #lexer: Lexer;
  #tokens: Token[] = [];
  #depth = 0;
  /** Where the rows of the INSERT or COPY in hand go. */
  #target: Target | null = null;
  #database = '';
  #databaseOfJobs: string | undefined;

  constructor(lexer: Lexer, history: boolean) {
    const names = [...CATALOG, 'log'] as const;
    const tables = names.map((name) => [name, new DumpTable(name, history || name !== 'log')]);
    this.tables = Object.fromEntries(tables);
    this.#lexer = lexer;
  }

  take(token: Token): void {
    if (token.kind === 'line') this.#takeCopied(token);
    else if (isMark(token, ';')) this.end();
    else if (this.#target) this.#takeValue(token, this.#target);
    else if (this.#tokens.length > 0 || token.kind === 'word') {
      if (this.#tokens.length < MAX_STATEMENT_TOKENS) this.#tokens.push(token);
      const [verb] = this.#tokens;
      const inserts = isWord(verb, 'insert') || isWord(verb, 'replace');
      // PostgreSQL may say OVERRIDING SYSTEM VALUE before it says VALUES.
      const singular = isWord(token, 'value') && !isWord(this.#tokens.at(-2), 'system');
      if (inserts && (isWord(token, 'values') || singular)) this.#beginRows();
    }
  }

  end(): void {
    const tokens = this.#tokens;
    const [first] = tokens;
    const inRows = this.#target !== null;
    const cutShort = this.#target?.table && this.#depth > 0;
    [this.#tokens, this.#depth, this.#target] = [[], 0, null];
    if (!first) return;
    this.#reporting(first.line, () => {
      if (cutShort) throw new Unreadable('the row does not end');
      if (!inRows) this.#play(first, tokens);
    });
  }

  #beginRows(): void {
    const tokens = this.#tokens;
    const onClash = isWord(tokens[0], 'replace') ? 'replace' : isWord(tokens[1], 'ignore') ? 'ignore' : 'fail';
    this.#target = { table: this.#tableIn(tokens), columns: namesIn(tokens), onClash };
    this.#tokens = [];
  }

  /** Each row is stored as it ends, so one statement may hold any number. */
  #takeValue(token: Token, { table, columns, onClash }: Target): void {
    if (this.#depth === 0 && token.kind === 'word') {
      // Either a semicolon was left out, or a clause such as ON CONFLICT follows the rows.
      this.end();
      this.#tokens = [VERBS.test(token.text) ? token : { ...token, text: 'clause' }];
      return;
    }
    if (isMark(token, '(') && this.#depth++ === 0) return;
    if (this.#depth === 0) return;
    if (!isMark(token, ')') || --this.#depth > 0) {
      if (table && this.#tokens.length < MAX_STATEMENT_TOKENS) this.#tokens.push(token);
      return;
    }
    const tokens = this.#tokens;
    const { line } = tokens[0] ?? token;
    this.#tokens = [];
    if (!table) return;
    this.#reporting(line, () => {
      const values = split(tokens, ',').map((value) => evaluate(value));
      table.insert(columns, values, line, onClash);
    });
  }

  #takeCopied({ text, line }: Token): void {
    if (text.trimEnd() === '\\.') [this.#lexer.inCopy, this.#target] = [false, null];
    const { table, columns } = this.#target ?? {};
    if (!table || text.trim() === '') return;
    const values = text.split('\t').map((value) => (value === '\\N' ? null : unescapePostgres(value)));
    this.#reporting(line, () => table.insert(columns, values, line, 'fail'));
  }

  #play({ text: verb, line }: Token, tokens: Token[]): void {
    if (verb === 'use') this.#database = tokens[1]?.text ?? '';
    const [head = [], where] = split(tokens, 'where');
    const table = /^(create|drop|alter)$/.test(verb) && !isWord(tokens[1], 'table') ? undefined : this.#tableIn(tokens);
    if (verb === 'copy' && tokens.some((token) => isWord(token, 'stdin'))) {
      this.#target = { table, columns: namesIn(tokens), onClash: 'fail' };
      this.#lexer.inCopy = true;
    }
    if (verb !== 'insert') this.#refuseHiddenRows(tokens, line);
    if (!table) return;
    if (verb === 'create') create(table, tokens);
    else if (verb === 'drop' || verb === 'truncate') table.clear();
    else if (verb === 'delete') table.change(conditionIn(where), null);
    else if (verb === 'update') {
      const assignments = split(split(head, 'set')[1] ?? [], ',').map(assignmentIn);
      table.change(conditionIn(where), Object.fromEntries(assignments));
    } else if (verb === 'insert' || verb === 'replace') throw new Unreadable('only INSERT with VALUES is understood');
  }

  /** Rows that a program inserts cannot be known without running it, and to import the rest would lose them. */
  #refuseHiddenRows(tokens: Token[], line: number): void {
    const at = tokens.findIndex((token, place) => isWord(token, 'insert') && isWord(tokens[place + 1], 'into'));
    if (at < 0 || !this.#tableIn(tokens.slice(at))) return;
    const message =
      isWord(tokens[0], 'begin') || isWord(tokens[0], 'declare')
        ? `Line ${line} inserts rows from a PL/SQL block. An Oracle or Dameng dump must be plain INSERT statements.`
        : `The statement on line ${line} runs into an INSERT. A semicolon may be missing.`;
    throw new Problem('invalid', 'bad-dump', message);
  }

  /** The table that a statement names after its verb. */
  #tableIn(tokens: readonly Token[]): DumpTable | undefined {
    let at = tokens.findIndex((token, place) => place > 0 && !(token.kind === 'word' && BEFORE_TABLE.test(token.text)));
    while (isMark(tokens[at + 1], '.')) at += 2;
    const name = tableNamed(tokens[at]?.text ?? '');
    if (name === undefined || name === 'registry' || name === 'lock') return undefined;
    this.isRelevant = true;
    if (name === 'info') this.#databaseOfJobs ??= this.#database;
    if (name === 'info' && this.#databaseOfJobs && this.#databaseOfJobs !== this.#database) {
      const both = `${this.#databaseOfJobs} and ${this.#database}`;
      throw new Problem('invalid', 'bad-dump', `The dump has jobs in two databases, ${both}. Dump one at a time.`);
    }
    return this.tables[name];
  }

  #reporting(line: number, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      if (this.faults.push({ subject: `line ${line}`, detail: error.message }) <= MAX_FAULTS) return;
      const [first] = this.faults;
      throw new Problem(
        'invalid',
        'bad-dump',
        `Over ${MAX_FAULTS} rows are bad. On ${first?.subject}, ${first?.detail}.`,
      );
    }
  }
}

function namesIn(tokens: readonly Token[]): string[] | undefined {
  const names = listIn(tokens).map((name) => name.at(-1)?.text.toLowerCase() ?? '');
  return names.length > 0 ? names : undefined;
}

function create(table: DumpTable, tokens: readonly Token[]): void {
  const firsts = listIn(tokens).flatMap(([first]) => first ?? []);
  const columns = firsts.filter(({ kind, text }) => kind !== 'word' || !NOT_A_COLUMN.test(text));
  table.columns = columns.map(({ text }) => text.toLowerCase());
  const counter = tokens.findIndex((token, at) => isWord(token, 'auto_increment') && isMark(tokens[at + 1], '='));
  if (counter >= 0) table.lastId = Math.max(table.lastId, Number(tokens[counter + 2]?.text) - 1 || 0);
}
