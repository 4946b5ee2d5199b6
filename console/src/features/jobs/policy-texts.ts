/** The names of a job's policies, and what each one does. */
import type { JobSpec, Route, ScriptLanguage } from '../../api/types.ts';
import type { Text } from '../../shared/texts.ts';

export const ROUTES: Record<Route, Text> = {
  'round-robin': ['Round robin', '轮询'],
  first: ['First', '第一个'],
  last: ['Last', '最后一个'],
  random: ['Random', '随机'],
  hash: ['Hash of the job', '一致性哈希'],
  'hash-param': ['Hash of the parameter', '按参数哈希'],
  lfu: ['Least often used', '最不经常使用'],
  lru: ['Least recently used', '最近最久未使用'],
  failover: ['Failover', '故障转移'],
  busyover: ['Busy-over', '忙碌转移'],
  broadcast: ['Broadcast', '分片广播'],
};

export const ROUTE_EFFECTS: Record<Route, Text> = {
  'round-robin': ['Each reachable executor in turn.', '在可用的执行器之间依次轮流。'],
  first: ['The first reachable executor.', '固定选择第一个可用的执行器。'],
  last: ['The last reachable executor.', '固定选择最后一个可用的执行器。'],
  random: ['Any reachable executor.', '随机选择一个可用的执行器。'],
  hash: ['The same executor for this job, while it is reachable.', '同一任务固定发往同一个可用的执行器。'],
  'hash-param': ['The same executor for the same parameter.', '参数相同的运行发往同一个执行器。'],
  lfu: ['The executor that has run this job least often.', '选择运行该任务次数最少的执行器。'],
  lru: ['The executor that ran this job longest ago.', '选择最久没有运行该任务的执行器。'],
  failover: ['The first executor that answers a check.', '按顺序探测，选择第一个有响应的执行器。'],
  busyover: ['The first executor that is not busy with this job.', '选择第一个未在运行该任务的执行器。'],
  broadcast: ['One shard on every executor.', '每个执行器各运行一个分片。'],
};

export const OVERLAPS: Record<JobSpec['overlap'], Text> = {
  queue: ['Queue behind it', '排队等待'],
  skip: ['Skip the new run', '跳过本次'],
  replace: ['Replace it', '终止上一次'],
};

export const MISFIRES: Record<JobSpec['misfire'], Text> = {
  once: ['Run the latest once', '补跑最近一次'],
  skip: ['Record as missed', '不补跑，记为错过'],
  all: ['Run them all', '全部补跑'],
};

export const LOGS: Record<JobSpec['logs'], Text> = {
  failures: ['Of failures', '仅失败'],
  all: ['All', '全部'],
  none: ['None', '不留存'],
};

export const LANGUAGES: Record<ScriptLanguage, string> = {
  shell: 'Shell',
  python: 'Python',
  python2: 'Python 2',
  node: 'Node.js',
  php: 'PHP',
  powershell: 'PowerShell',
  groovy: 'Groovy (Java)',
};
