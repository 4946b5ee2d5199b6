import type { MovingDay } from '../cron/days.ts';
import type { FieldName } from '../cron/fields.ts';
import type { CronPhrases, Wording } from './wording.ts';

const DURATION_UNITS = { d: '天', h: '小时', m: '分钟', s: '秒', ms: '毫秒' };
const LARGER_UNIT = { second: '分钟', minute: '小时', hour: '天' };
const POSITIONS = { second: '秒', minute: '分', hour: '点' };
const FIELDS: Record<FieldName, { name: string; unit: string }> = {
  second: { name: '秒', unit: '秒' },
  minute: { name: '分钟', unit: '分钟' },
  hour: { name: '小时', unit: '小时' },
  'day-of-month': { name: '日期', unit: '天' },
  month: { name: '月份', unit: '个月' },
  weekday: { name: '星期', unit: '天' },
  year: { name: '年份', unit: '年' },
};
/** Said in full, because 工作日 alone suggests that public holidays count. */
const WEEKDAY = '工作日（周一至周五）';
const USE_INTERVAL = '如需均匀的间隔，请改用固定间隔调度。';

/** Puts a space wherever a Chinese character meets a digit. */
function spaced(text: string): string {
  return text.replace(/(?<=\p{Script=Han})(?=\d)|(?<=\d)(?=\p{Script=Han})/gu, ' ');
}

function weekday(day: number): string {
  return `周${'日一二三四五六'[day]}`;
}

function movingDay(day: MovingDay): string {
  switch (day.kind) {
    case 'nearest-weekday':
      return `离${day.day}日最近的${WEEKDAY}`;
    case 'from-end':
      if (day.daysBefore === 0) return day.nearestWeekday ? `最后一个${WEEKDAY}` : '最后一天';
      return day.nearestWeekday ? `离倒数第${day.daysBefore + 1}天最近的${WEEKDAY}` : `倒数第${day.daysBefore + 1}天`;
    case 'nth':
      return `第${day.nth}个${weekday(day.weekday)}`;
    case 'last':
      return `最后一个${weekday(day.weekday)}`;
  }
}

function cron({ time, during, days, months, years, timesOfDay }: CronPhrases): string {
  const monthly = days !== null && !days.weekly;
  const period = `${years ? `${years}年` : months ? '每年' : ''}${months ?? (monthly ? '每月' : '')}`;
  const day = days ? `${days.weekly ? '每' : ''}${days.text}` : (timesOfDay || period || during.length > 0) && '每天';
  const calendar = [period, day].filter(Boolean).join(period === '每月' ? '' : '的');
  if (timesOfDay) return `${calendar}${time.join('')}`;
  return [calendar, ...during.toReversed(), ...time].filter(Boolean).join('，');
}

export const chinese: Wording = {
  list: (items) => (items.length < 2 ? items.join('') : `${items.slice(0, -1).join('、')}和${items.at(-1)}`),
  range: (first, last) => `${first}至${last}`,
  series: (first, second, last) => `${first}、${second}……${last}`,
  duration: (amounts) => amounts.map(([amount, unit]) => `${amount}${DURATION_UNITS[unit]}`).join(''),
  month: (month) => `${month}月`,
  weekday,
  dates: ({ text }) => `${text}日`,
  movingDay,

  atTimes: (times) => times,
  everyUnits: (step, unit) => `每${step === 1 ? '' : step}${FIELDS[unit].unit}`,
  atUnits: ({ text }, unit, ofEvery) => `${ofEvery ? `每${LARGER_UNIT[unit]}的` : '在'}第${text}${POSITIONS[unit]}`,
  duringUnits: ({ text }, unit) => (unit === 'hour' ? `${text}点时段内` : `第${text}${FIELDS[unit].unit}内`),
  cron,
  never: '永不触发',
  interval: (period, from) => `每隔${period}${from ? `，首次在${from}` : ''}`,
  delay: (wait) => `每次运行结束${wait}后`,
  once: (time) => `仅一次，在${time}`,
  sentence(main, { calendar, start, end, jitter, zone }) {
    const extras = [start && `自${start}起`, end && `至${end}止`, jitter && `随机延后最多${jitter}`];
    return `${spaced([main, calendar, ...extras].filter(Boolean).join('，'))}${zone ? `（${zone}）` : ''}`;
  },
  calendar: {
    skip: (name) => `仅限日历“${name}”的工作日`,
    next: (name) => `遇日历“${name}”的休息日则顺延至下一个工作日`,
    previous: (name) => `遇日历“${name}”的休息日则提前至上一个工作日`,
    workday: (name, n) => `仅限日历“${name}”每月${n === -1 ? '最后一' : n < 0 ? `倒数第${-n}` : `第${n}`}个工作日`,
  },

  warnings: {
    unknownYear(calendar, year, rule) {
      const outcome = {
        miss: '该年份不会运行，每次触发都记为错过',
        weekdays: '任务只按星期判断，节假日也会运行',
        run: '任务把每天都当作工作日',
      };
      return spaced(`日历“${calendar}”没有${year}年的数据。补充之前，${outcome[rule]}。`);
    },
    never: '该调度永不触发：没有符合条件的日期。',
    noFutureFire: '该调度今后不会再触发。',
    starredSeconds: (during) => spaced(`在${during}，每秒都会触发。如果每分钟只想触发一次，请把秒字段改为0。`),
    starredInHours: (unit, during) =>
      spaced(`在${during}，每${FIELDS[unit].unit}都会触发。如果每小时只想触发一次，请把秒和分钟字段都设为0。`),
    unevenStep(field, text, step, otherGap, alternates) {
      const { name, unit } = FIELDS[field];
      const gaps = alternates
        ? `在${step}${unit}和${otherGap}${unit}之间交替`
        : `通常为${step}${unit}，重新计数时则为${otherGap}${unit}`;
      return spaced(`${name}字段的“${text}”会使间隔${gaps}。${USE_INTERVAL}`);
    },
    stepRestartsMonthly: (text) => `日期字段的“${text}”每月重新计数，因此间隔不均匀。${USE_INTERVAL}`,
    idleStep: (field, text) => `${FIELDS[field].name}字段中“${text}”的步长不起作用。`,
    missingDay: (day) => spaced(`有些月份没有${day}，届时不会触发。如果想表示“最后一个”，请使用 L。`),
    weekdayNumbers: (text, meaning) =>
      `Quartz 中 1 表示周日，因此“${text}”是${meaning}。建议写成 MON-FRI 这样的名称，以免混淆。`,
    gap: (from, to) => spaced(`因夏令时切换，当地时间${from}至${to}不存在。其间的计划只在${to}触发一次。`),
    repeat: (from, to) => spaced(`因夏令时切换，当地时间${from}至${to}会出现两遍。其间的计划只在第一遍触发。`),
    drift: '固定间隔按实际经过的时间计算，夏令时切换后触发的钟点会变化。如需固定钟点，请改用 cron。',
    longJitter: '随机延后的上限不小于两次触发的间隔，多次运行可能挤在一起。',
  },
};
