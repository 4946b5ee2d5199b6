import { defineTexts, type Text } from '../../shared/texts.ts';

export const useTexts = defineTexts({
  help: ['Help', '使用帮助'],
  summary: [
    "Ctrl+K finds a job, a run or a page. The manual is in the docs folder of Belfry's source.",
    '按 Ctrl+K 可搜索任务、运行或页面。完整手册见 Belfry 源码的 docs 目录。',
  ],
  tasks: ['How do I…', '常用操作'],
  words: ['Words', '术语'],
});

export const TASKS: { to: string; task: Text; how: Text }[] = [
  {
    to: '/executors/connect',
    task: ['Connect an executor', '接入执行器'],
    how: [
      "Paste a few lines of Java, Node.js, Go or Python. XXL-JOB's executors work unchanged.",
      '粘贴几行 Java、Node.js、Go 或 Python 代码即可。XXL-JOB 执行器无需改动。',
    ],
  },
  {
    to: '/jobs/new',
    task: ['Create a job', '新建任务'],
    how: [
      'Choose an app, a handler and a schedule, and check the next fires before you save.',
      '选择应用、Handler 和调度方式，保存前核对接下来的触发时间。',
    ],
  },
  {
    to: '/runs?state=failed',
    task: ['Find out why a run failed', '排查运行失败的原因'],
    how: ["A run's page has its reason, its attempts and its log.", '运行详情页列出了原因、每次尝试和日志。'],
  },
  {
    to: '/runs?state=missed',
    task: ['Make up for missed runs', '补跑错过的运行'],
    how: ['Tick them and choose Run again. Each keeps its planned time.', '勾选后重新运行，每次运行保留原计划时间。'],
  },
  {
    to: '/reference',
    task: ['Do it from a script', '通过脚本操作'],
    how: [
      'All that the console does is in the API. Make a token under Tokens.',
      '控制台的所有功能都有对应的 API，可在“令牌”页面创建令牌。',
    ],
  },
];

export const WORDS: [word: Text, meaning: Text][] = [
  [
    ['App', '应用'],
    [
      "A group of executors, with its jobs, tokens and members. XXL-JOB's executor group.",
      '一组执行器及其任务、令牌和成员，相当于 XXL-JOB 的执行器分组。',
    ],
  ],
  [
    ['Executor', '执行器'],
    ['One process that runs handlers.', '运行 Handler 的一个进程。'],
  ],
  [
    ['Job', '任务'],
    [
      'What to run, when, and under which policies. Every change is a new version.',
      '运行什么、何时运行以及采用哪些策略。每次修改都会生成新版本。',
    ],
  ],
  [
    ['Run', '运行'],
    [
      'One firing of a job. A planned time that was skipped or missed has one too, with the reason.',
      '任务的一次触发。被跳过或错过的计划时间也会留下记录和原因。',
    ],
  ],
  [
    ['Attempt', '尝试'],
    [
      "One delivery of a run, or of a shard, to an executor. XXL-JOB's log row.",
      '把一次运行或一个分片下发给执行器，相当于 XXL-JOB 的一条调度日志。',
    ],
  ],
  [
    ['Node', '调度节点'],
    ['One server process.', '调度中心的一个服务进程。'],
  ],
];
