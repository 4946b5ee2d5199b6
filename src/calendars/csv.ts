/** Days from a table: a date or a range in each row and, if they are not all days off, a column that says which. */
import { CsvError, parse } from 'csv-parse/sync';
import { Problem } from '../problem.ts';
import { dayOf } from '../schedule/calendar/days.ts';
import { ListedDays, meansWorking, titleMeansWorking, unreadable } from './listed-days.ts';

const YEAR_FIRST = /(?<!\d)(\d{4})(?:\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)|(\d\d)(\d\d))(?!\d)/g;
const DATE_IN_ANY_ORDER =
  /^\d{1,4}\s*[-/.年]\s*(?:\d\d?|[a-z]{3,9})\s*[-/.月]\s*\d|^\d\d?\s*月\s*\d|^\d{5}$|^(?:[a-z]+,? )?(?:\d\d? [a-z]{3,9}|[a-z]{3,9}\.? \d\d?),? \d{4}/i;

/** Headings, and what each says its column holds. */
const HEADINGS = {
  end: /^(?:end|to|until|through|last|结束|截止)[ _]?(?:date|day|日期|日|时间)?$/,
  kind: /^(?:(?:day[ _]?)?(?:type|kind)|status|(?:日期)?类型|类别|状态|安排)$/,
  isWorking: /^(?:is[ _]?)?(?:work(?:ing)?[ _]?(?:day)?|open|trading[ _]?day)$|^是否(?:为)?(?:上班|工作日|交易日)$/,
  isOff: /^is[ _]?(?:holiday|off[ _]?(?:day)?)$|^是否(?:为)?(?:放假|休息日?|节假日)$/,
};
type Columns = Record<keyof typeof HEADINGS, number>;

/** The commonest one in the file is taken. */
const DELIMITERS = [',', ';', '\t', '|', '，'];

const YES = /^(?:1|true|yes|y|是)$/i;
const NO = /^(?:0|false|no|n|否)$/i;

export function readCsv(text: string): ListedDays {
  const listed = new ListedDays();
  let columns = columnsOf([]);
  for (const { record, info } of rowsOf(text)) {
    const where = `Line ${info.lines}`;
    const cells = record.map((cell) => cell.normalize('NFKC').trim());
    const place = cells.findIndex((cell) => cell.search(YEAR_FIRST) === 0 || DATE_IN_ANY_ORDER.test(cell));
    if (place >= 0) {
      const [first, last] = rangeIn(cells, place, columns.end, where);
      listed.add(where, first, last, isWorking(cells, columns, where));
    } else if (listed.days.size === 0) {
      if (cells.filter(Boolean).length > 1) columns = columnsOf(cells);
    } else if (cells.some(Boolean)) listed.notes.push(`${where} has no date, and was passed over.`);
  }
  return listed;
}

function rowsOf(text: string): { record: string[]; info: { lines: number } }[] {
  const [delimiter] = DELIMITERS.toSorted((a, b) => text.split(b).length - text.split(a).length);
  const lenient = { relax_column_count: true, relax_quotes: true, record_delimiter: ['\r\n', '\n', '\r'] };
  try {
    return parse(text, { ...lenient, delimiter, info: true }) as never;
  } catch (error) {
    throw error instanceof CsvError ? unreadable('The table', error.message) : error;
  }
}

function columnsOf(headings: string[]): Columns {
  const places = Object.entries(HEADINGS).map(([role, pattern]) => [
    role,
    headings.findIndex((heading) => pattern.test(heading.toLowerCase())),
  ]);
  return Object.fromEntries(places);
}

/** A range is two dates in one cell, in neighbouring cells, or in the column of ends. */
function rangeIn(cells: string[], place: number, endColumn: number, where: string): [number, number] {
  const other = cells.findIndex((cell, at) => at > place && (at === endColumn || DATE_IN_ANY_ORDER.test(cell)) && cell);
  const written = other < 0 ? [cells[place] ?? ''] : [cells[place] ?? '', cells[other] ?? ''];
  const days = written.flatMap((cell) => daysInCell(cell, where));
  const [first = 0, last = first] = days;
  if (days.length > 2) throw unreadable(where, 'has more than two dates. Give each date or range a line of its own.');
  return endColumn === place ? [last, first] : [first, last];
}

function daysInCell(cell: string, where: string): number[] {
  const dates = [...cell.matchAll(YEAR_FIRST)].map(([, year, month, day, tightMonth, tightDay]) =>
    [year, (month ?? tightMonth)?.padStart(2, '0'), (day ?? tightDay)?.padStart(2, '0')].join('-'),
  );
  // What is left, apart from a time of day, may be the short end of a range, as in 10月1日至7日.
  const rest = cell.replace(YEAR_FIRST, '').replace(/\d\d?:\d\d[\d:.]*(?:[+-][\d:]+)?/g, '');
  if (dates.length === 0 || /\d/.test(rest) || (dates.length > 1 && !/[~至到–—-]|\.\.|to/i.test(rest))) {
    throw unreadable(where, `write "${cell.slice(0, 60)}" year first, as 2027-10-01 or 2027-10-01..2027-10-07.`);
  }
  try {
    return dates.map(dayOf);
  } catch (error) {
    throw error instanceof Problem ? unreadable(where, `there is no such date as "${cell.slice(0, 60)}".`) : error;
  }
}

function isWorking(cells: string[], columns: Columns, where: string): boolean {
  const flag = cells[Math.max(columns.isWorking, columns.isOff)];
  if (flag !== undefined) {
    if (!YES.test(flag) && !NO.test(flag)) throw unreadable(where, `"${flag.slice(0, 60)}" should be yes or no.`);
    return YES.test(flag) === columns.isWorking > columns.isOff;
  }
  const kind = cells[columns.kind];
  if (kind) {
    const working = meansWorking(kind);
    if (working !== undefined) return working;
    throw unreadable(where, `the type "${kind.slice(0, 60)}" should be holiday or workday (休 or 班).`);
  }
  const unexplained = cells.find((cell) => /^(?:[01]|true|false|yes|no|是|否)$/i.test(cell) && cell !== cells[0]);
  if (unexplained) throw unreadable(where, `"${unexplained}" needs a heading that explains it, such as is_workday.`);
  return cells.some(titleMeansWorking);
}
