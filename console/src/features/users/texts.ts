import type { AppRole, GlobalRole } from '../../api/types.ts';
import { defineTexts, type Text } from '../../shared/texts.ts';

export const GLOBAL_ROLES: Record<GlobalRole | 'none', Text> = {
  admin: ['Administrator', '管理员'],
  auditor: ['Auditor', '审计员'],
  none: ['Member of apps', '普通用户'],
};

export const APP_ROLES: Record<AppRole, Text> = {
  viewer: ['Viewer', '查看者'],
  operator: ['Operator', '操作员'],
  editor: ['Editor', '编辑者'],
  owner: ['Owner', '所有者'],
};

export const useTexts = defineTexts({
  users: ['Users', '用户'],
  user: ['User', '用户'],
  newUser: ['New user', '新建用户'],
  userName: ['User name', '用户名'],
  fullName: ['Full name', '姓名'],
  role: ['Role', '角色'],
  source: ['Signs in with', '登录方式'],
  local: ['Password', '密码'],
  oidc: ['OIDC', 'OIDC'],
  ldap: ['LDAP', 'LDAP'],
  tokensOnly: ['API tokens only', '仅 API 令牌'],
  active: ['Active', '正常'],
  disabled: ['Disabled', '已停用'],
  lastSignIn: ['Last sign-in', '最近登录'],
  password: ['Password', '密码'],
  newPasswordHint: ['Without one, the user can only hold API tokens.', '不设密码的用户只能使用 API 令牌。'],
  keepPasswordHint: ['Leave it empty to keep the present one.', '留空则不修改。'],
  deleteQuestion: ['Delete {name}?', '删除用户 {name}？'],
  deleteEffect: ['Their sessions and tokens stop working.', '该用户的登录状态和令牌将全部失效。'],
  addMember: ['Add a member', '添加成员'],
  addToApp: ['Add to an app', '授权应用'],
  noApps: ['No role in any app', '尚未授权任何应用'],
  roleHint: [
    'A viewer reads. An operator also runs, pauses and cancels. An editor also changes jobs. An owner also manages the app.',
    '查看者只读；操作员还可以执行、暂停和取消；编辑者还可以修改任务；所有者还可以管理应用。',
  ],
  scripts: ['May save scripts', '可保存脚本'],
  viaGroup: ['From a group', '来自用户组'],
  remove: ['Remove', '移除'],
  removeQuestion: ['Remove {user} from {app}?', '将 {user} 移出 {app}？'],
});
