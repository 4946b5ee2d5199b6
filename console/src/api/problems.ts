/** The server speaks English. What it says is put into Chinese here, by its stable codes. */
import { usePreferences } from '../shared/preferences.tsx';

/** These say all that the server's sentence does. */
const WHOLE: Record<string, string> = {
  unreachable: '无法连接服务器。',
  unauthenticated: '登录已失效，请重新登录。',
  'wrong-password': '用户名或密码不正确。',
  'too-many-guesses': '密码错误次数过多，请稍后再试。',
  'too-many-sign-ins': '当前登录请求过多，请稍后再试。',
  'user-disabled': '该用户已被停用。',
  'sign-in-expired': '登录已超时，请重试。',
  'directory-unavailable': '无法连接用户目录服务。',
  'external-user': '该用户由外部身份源管理，不能在此设置密码。',
  'cross-origin': '已拒绝来自其他站点的请求。',
  'app-not-found': '应用不存在，或你没有查看权限。',
  'job-not-found': '任务不存在，或你没有查看权限。',
  'run-not-found': '运行记录不存在，可能已被清理。',
  'attempt-not-found': '这次尝试不存在。',
  'version-not-found': '该版本不存在。',
  'user-not-found': '用户不存在。',
  'token-not-found': '令牌不存在。',
  'executor-not-found': '执行器不存在。',
  'user-exists': '用户名已存在。',
  'job-exists': '同名任务已存在。',
  'run-ended': '这次运行已经结束。',
  'already-rerun': '这次运行已经重跑过。如需再次执行，请重跑新的那次运行。',
  'run-active': '这次运行尚未结束。',
  'schedule-changed': '调度设置已经改变，无法再确定这些时间点。',
  'no-future-fire': '按此调度设置，任务今后不会再触发。',
  'ambiguous-job': '多个应用下都有同名任务，请先选择应用。',
  'invalid-cursor': '分页位置已失效，请回到第一页。',
  'not-ready': '该节点暂时无法调度。',
  'internal-error': '服务器内部错误，原因见服务器日志。',
  'weak-admin-token': 'BELFRY_ADMIN_TOKEN 过于简单，请使用 20 位以上的随机字符。',
  'weak-admin-password': 'BELFRY_ADMIN_PASSWORD 过于简单，请使用 20 位以上的随机字符。',
  'ended-executor-token': 'BELFRY_EXECUTOR_TOKEN 已被吊销或替换，不再有效。',
  'no-tls': '密码和令牌正以明文在网络上传输。请配置 tls-cert，或在 TLS 代理之后配置 public-url。',
  'ldap-no-tls': '密码正以明文发往目录服务。请使用 ldaps:// 或 ldap-start-tls。',
  'oidc-no-tls': '与 OIDC 服务的通信未加密，请使用 https://。',
};

/** After these the server's sentence follows, since it names the field, the limit or the host. */
const WITH_DETAIL: Record<string, string> = {
  'invalid-input': '填写有误',
  'invalid-cron': 'Cron 表达式有误',
  'invalid-schedule': '调度设置有误',
  'invalid-duration': '时长格式有误',
  'invalid-time': '时间格式有误',
  'unknown-zone': '未知的时区',
  'unknown-executor': '该地址不是此应用的执行器',
  'too-large': '内容超出大小限制',
  'too-many-runs': '一次补跑的数量过多，请缩小范围',
  'missing-right': '没有执行此操作的权限',
  'version-conflict': '已被他人修改',
  'unknown-calendar': '日历不存在',
  'calendar-in-use': '日历仍被任务使用',
  'unreadable-calendar': '无法读取该文件',
  'no-calendar-data': '日历缺少该年份的数据',
  'no-instants': '没有可补的时间点',
  'wrong-step-state': '步骤当前的状态不允许此操作',
  'name-taken': '名称已被占用',
  'built-in-user': '不能对内置用户执行此操作',
  'provider-refused': '身份提供方拒绝了登录',
  'token-in-use': '该令牌已被使用',
  'database-unavailable': '数据库暂时不可用',
  'weak-executor-token': '执行器令牌过于简单，请更换',
  'clock-skew': '节点与数据库的时钟不一致',
  'clock-jump': '节点时钟发生过跳变',
};

/** For an error, or for one of the server's warnings. */
export function useProblemText(): (problem: unknown) => string {
  const { language } = usePreferences();
  return (problem) => {
    const { code, message } = problem as { code?: string; message: string };
    if (language === 'en' || code === undefined) return message;
    return WHOLE[code] ?? `${WITH_DETAIL[code] ?? '出现问题'}：${message}`;
  };
}
