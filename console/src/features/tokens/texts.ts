import type { Right } from '../../api/types.ts';
import { defineTexts, type Text } from '../../shared/texts.ts';

export const RIGHTS: Record<Right, Text> = {
  view: ['View', '查看'],
  operate: ['Operate', '操作'],
  edit: ['Edit jobs', '编辑任务'],
  'edit-scripts': ['Edit scripts', '编辑脚本'],
  own: ['Manage apps', '管理应用'],
  admin: ['Administer', '系统管理'],
  audit: ['Audit', '审计'],
};

export const useTexts = defineTexts({
  tokens: ['Tokens', '令牌'],
  apiTokens: ['API tokens', 'API 令牌'],
  sharedToken: ['Shared executor token', '共享执行器令牌'],
  newToken: ['New API token', '新建 API 令牌'],
  noTokens: [
    'No API tokens. Scripts and the command line sign in with them.',
    '还没有 API 令牌。脚本和命令行通过它访问 Belfry。',
  ],
  user: ['User', '所属用户'],
  rights: ['Rights', '权限'],
  rightsHint: ['It can always view, and never do more than its user.', '令牌始终可以查看，且权限不会超过所属用户。'],
  apps: ['Apps', '应用范围'],
  expires: ['Expires', '过期时间'],
  expiresIn: ['Valid for', '有效期'],
  days: ['{count} days', '{count} 天'],
  revoke: ['Revoke', '吊销'],
  revokeQuestion: ['Revoke {name}?', '吊销 {name}？'],
  revokeEffect: ['Whatever uses it is refused from then on.', '使用该令牌的程序将立即被拒绝访问。'],
  secretTitle: ['Copy the token now', '请立即复制令牌'],
  secretOnce: ['It is shown only this once.', '令牌只显示这一次。'],
  rotate: ['Make a new token', '生成新令牌'],
  overlap: ['Present tokens work for another', '现有令牌继续有效'],
  overlapHint: ['Such as 1d or 2h: time to move executors to the new one.', '如 1d、2h，留出时间为执行器更换令牌。'],
  sharedIntro: [
    'Executors of any app without a token of its own register with this.',
    '没有专属令牌的应用，其执行器都使用这个令牌注册。',
  ],
  ownIntro: [
    'Its own tokens work for no other app. The shared token works here too, until it is switched off.',
    '专属令牌只对本应用有效。共享令牌在停用之前仍可用于本应用。',
  ],
  usesShared: ['This app uses the shared token.', '该应用正在使用共享令牌。'],
  backToShared: ['Return to the shared token', '改回共享令牌'],
  tokenlessNone: ['Executors with no token are refused.', '未配置令牌的执行器会被拒绝。'],
  tokenlessFrom: ['Executors with no token are admitted from:', '允许以下网段的执行器免令牌接入：'],
  tokenlessEdit: ['Admit without a token', '设置免令牌接入'],
  networks: ['Networks', '网段'],
  networksHint: [
    "Such as 10.2.0.0/16. Any program there can receive this app's runs and report their results.",
    '如 10.2.0.0/16。这些网段内的任何程序都能接收该应用的任务并上报结果。',
  ],
  createdBy: ['Made by', '创建人'],
  current: ['Current', '使用中'],
  ending: ['Being replaced', '即将过期'],
  weak: ['Easy to guess', '强度过低'],
});
