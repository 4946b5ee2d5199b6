/** Creates apps and started cron jobs on each kind of server, through the calls that its users' scripts make. */

const XXL_CALLS = {
  xxl2: { login: 'login', addApp: 'jobgroup/save', addJob: 'jobinfo/add', jobId: 'id' },
  xxl3: { login: 'auth/doLogin', addApp: 'jobgroup/insert', addJob: 'jobinfo/insert', jobId: 'ids[]' },
};
export const CONSOLE_KINDS = ['xxl2', 'xxl3', 'ratch'] as const;

export interface Login {
  readonly url: string;
  readonly kind: (typeof CONSOLE_KINDS)[number];
  readonly user: string;
  readonly password: string;
}

export interface PeerJob {
  readonly app: string;
  readonly handler: string;
  readonly cron: string;
}

export interface Console {
  addApp(name: string, addresses: string[]): Promise<void>;
  addJob(job: PeerJob): Promise<void>;
}

type Group = { id: number; appname: string };
type Answer = { success?: boolean; code?: number; content?: unknown; data?: unknown };

async function expectSuccess(response: Response, what: string): Promise<Answer> {
  const text = await response.text();
  const answer: Answer | null = text.startsWith('{') ? JSON.parse(text) : null;
  if (response.ok && answer && answer.success !== false && (answer.code ?? 200) === 200) return answer;
  throw new Error(`${what}: HTTP ${response.status} ${text.slice(0, 300)}`);
}

async function xxlConsole({ url, user, password }: Login, calls: (typeof XXL_CALLS)['xxl2']): Promise<Console> {
  const send = (path: string, form: Record<string, string>, headers = {}): Promise<Response> =>
    fetch(`${url}/${path}`, { method: 'POST', headers, body: new URLSearchParams(form), redirect: 'manual' });
  const login = await send(calls.login, { userName: user, password });
  await expectSuccess(login, 'login');
  const cookie = login.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
  const call = async (path: string, form: Record<string, string>): Promise<Answer> =>
    expectSuccess(await send(path, form, { cookie }), path);
  const appIds = new Map<string, number | undefined>();
  return {
    async addApp(appname, addresses) {
      await call(calls.addApp, { appname, title: 'load', addressType: '1', addressList: addresses.join(',') });
      const paging = { start: '0', length: '100', offset: '0', pagesize: '100' };
      const page = (await call('jobgroup/pageList', { appname, title: '', ...paging })).data as
        | Group[]
        | { data: Group[] };
      appIds.set(appname, ('data' in page ? page.data : page).find((group) => group.appname === appname)?.id);
    },
    async addJob({ app, handler, cron }) {
      const added = await call(calls.addJob, {
        jobGroup: String(appIds.get(app)),
        jobDesc: handler,
        author: 'load',
        alarmEmail: '',
        scheduleType: 'CRON',
        scheduleConf: cron,
        misfireStrategy: 'DO_NOTHING',
        glueType: 'BEAN',
        glueRemark: '',
        glueSource: '',
        executorHandler: handler,
        executorParam: '',
        executorRouteStrategy: 'ROUND',
        executorBlockStrategy: 'SERIAL_EXECUTION',
        executorTimeout: '0',
        executorFailRetryCount: '0',
        childJobId: '',
      });
      await call('jobinfo/start', { [calls.jobId]: String(added.content ?? added.data) });
    },
  };
}

function ratchConsole({ url }: Login): Console {
  return {
    async addApp() {},
    async addJob({ app, handler, cron }) {
      const job = {
        namespace: 'xxl',
        appName: app,
        handleName: handler,
        description: handler,
        enable: true,
        scheduleType: 'CRON',
        cronValue: cron,
        runMode: 'BEAN',
        routerStrategy: 'ROUND_ROBIN',
        blockingStrategy: 'SERIAL_EXECUTION',
      };
      const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(job) };
      await expectSuccess(await fetch(new URL('/ratch/v1/job/create', url), request), 'job/create');
    },
  };
}

export async function openConsole(login: Login): Promise<Console> {
  return login.kind === 'ratch' ? ratchConsole(login) : xxlConsole(login, XXL_CALLS[login.kind]);
}
