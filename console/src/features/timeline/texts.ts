import { defineTexts } from '../../shared/texts.ts';

export const useTexts = defineTexts({
  timeline: ['Timeline', '时间线'],
  load: ['A day back and a day ahead, by quarter of an hour', '过去与未来 24 小时（每 15 分钟）'],
  succeeded: ['Succeeded', '成功'],
  failures: ['Failed', '失败'],
  others: ['Cancelled, skipped or missed', '取消、跳过或错过'],
  coming: ['Coming', '即将触发'],
  now: ['Now', '现在'],
  peak: ['Busiest hour ahead', '未来最繁忙的一小时'],
  quietest: ['Quietest hour ahead', '未来最空闲的一小时'],
  ahead: ['Fires in the next 24 hours', '未来 24 小时触发次数'],
  working: ['The coming fires are being worked out…', '正在计算未来的触发时间…'],
  runs: ['{count} run|{count} runs', '{count} 次'],
  week: ['The past week, by hour', '过去一周（每小时）'],
  lanes: ['By job', '按任务'],
  searchJobs: ['Search jobs', '搜索任务'],
  span: ['Span', '时间跨度'],
  hours: ['± {count} h', '前后 {count} 小时'],
  tooMany: ['Fires too often to draw each run here', '触发过于频繁，此处不逐次绘制'],
});
