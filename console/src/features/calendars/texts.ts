import type { ScheduleSpec } from '../../api/types.ts';
import { defineTexts, type Text } from '../../shared/texts.ts';

export const DAYS_OFF: Record<NonNullable<ScheduleSpec['dayOff']>, Text> = {
  skip: ['Skip', '跳过'],
  next: ['Move to the next working day', '顺延至下一个工作日'],
  previous: ['Move to the previous working day', '提前至上一个工作日'],
};

export const UNKNOWN_YEARS: Record<NonNullable<ScheduleSpec['unknownYear']>, Text> = {
  miss: ['Record as missed', '不运行，记为错过'],
  weekdays: ['Go by the weekdays', '只按星期判断'],
  run: ['Run every day', '每天都运行'],
};

export const useTexts = defineTexts({
  calendars: ['Calendars', '日历'],
  calendar: ['Calendar', '日历'],
  about: ['Which days are working days, for schedules to follow.', '定义哪些日子是工作日，供任务调度使用。'],
  builtInAbout: ["China's official holidays and make-up working days", '中国法定节假日与调休工作日'],
  builtIn: ['Built in', '内置'],
  newCalendar: ['New calendar', '新建日历'],
  description: ['Description', '描述'],
  years: ['Years with data', '有数据的年份'],
  everyYear: ['Every year', '所有年份'],
  usedBy: ['Used by', '使用它的任务'],
  jobCount: ['{count} job|{count} jobs', '{count} 个任务'],
  noDataFrom: ['No data from {date}', '自 {date} 起无数据'],
  runningOut: [
    'Calendar {name} has no data from {date}, and {count} job uses it.|Calendar {name} has no data from {date}, and {count} jobs use it.',
    '日历 {name} 自 {date} 起没有数据，有 {count} 个任务正在使用它。',
  ],
  addYear: ['Add the year', '补充数据'],
  noData: [
    'There is no data for {year}. By default its jobs do not run then, and each fire is recorded as missed.',
    '没有 {year} 年的数据。默认情况下，任务在该年份不会运行，每次触发都记为错过。',
  ],
  complete: ['{year} is complete', '{year} 年的数据已完整'],
  clickHint: ['Click a day to change it.', '点击日期即可切换。'],
  previousYear: ['Previous year', '上一年'],
  nextYear: ['Next year', '下一年'],
  working: ['Working day', '工作日'],
  off: ['Day off', '休息日'],
  excluded: ['Holiday', '节假日'],
  added: ['Make-up working day', '调休上班'],
  unknown: ['No data', '无数据'],
  definition: ['Weekdays and blackouts', '星期与停运时段'],
  blackouts: ['Blackouts', '停运时段'],
  blackoutHint: [
    'From, to: 22:00 for every day, or 2027-01-31T22:00.',
    '起止时间：每天重复写 22:00，单次写 2027-01-31T22:00。',
  ],
  from: ['From', '开始'],
  to: ['To', '结束'],
  addBlackout: ['Add a blackout', '添加停运时段'],
  weekdays: ['Weekdays', '常规工作日'],
  deleteQuestion: ['Delete calendar {name}?', '删除日历 {name}？'],
  import: ['Import', '导入'],
  file: ['CSV or iCalendar file', 'CSV 或 iCalendar 文件'],
  fileHint: [
    'A date or range in each row, with holiday or workday beside it. The file replaces what was saved for its years.',
    '每行一个日期或日期范围，并注明“休”或“班”。文件将替换对应年份已保存的数据。',
  ],
  encoding: ['Encoding', '文件编码'],
  importYears: ['Years that it is complete for', '文件完整覆盖的年份'],
  fromDates: ['Those of its dates', '按文件中的日期判断'],
  read: [
    'Days off: {off}. Make-up working days: {added}. Complete for: {years}',
    '休息日 {off} 天，调休上班 {added} 天。完整覆盖：{years}',
  ],
  dayOff: ['On a day off', '遇休息日'],
  workday: ['Working day of the month', '每月第几个工作日'],
  workdayHint: ['Any. -1 is the last', '不限；-1 为最后一个'],
  unknownYear: ['In a year with no data', '遇无数据的年份'],
});
