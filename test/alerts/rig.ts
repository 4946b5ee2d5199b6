import { Belfry, type BelfryOptions } from '../support/belfry.ts';
import { untilKilled } from '../support/xxl-stand-in.ts';
import { httpReceiver } from './receivers.ts';

/** A server whose default channel is a webhook that the test can read. */
export async function startRig(options: BelfryOptions = {}) {
  const [belfry, hook] = await Promise.all([Belfry.start(options), httpReceiver()]);
  await belfry.ok('PUT', '/channels/hook', { ...hook.channel, default: true });
  return {
    belfry,
    hook,
    /** An app with an executor. Its handler `work` fails with its parameter, if there is one, until it is mended. */
    async app(app: string) {
      let tries = 0;
      let mended = false;
      const work = ({ param }) => {
        if (param && !mended) throw new Error(param.replace('#', ++tries));
      };
      const executor = await belfry.executor({ app, handlers: { work, hang: untilKilled } });
      const start = (job: string, body = {}) => belfry.ok('POST', `/apps/${app}/jobs/${job}/runs`, body);
      return {
        executor,
        start,
        mend() {
          mended = true;
        },
        save: (job: string, spec = {}) =>
          belfry.ok('PUT', `/apps/${app}/jobs/${job}`, 'steps' in spec ? spec : { handler: 'work', ...spec }),
        /** Runs the job to its end: a failure with an error, and a success without. */
        async run(job: string, error = '') {
          return belfry.runLike((await start(job, { param: error })).id, { state: error ? 'failed' : 'succeeded' });
        },
        incidents: async () => (await belfry.ok('GET', `/incidents?app=${app}`)).items,
        messages: () => hook.of(app),
        events: () => hook.of(app).map(({ event }) => event),
      };
    },
    async close() {
      await belfry.dispose();
      hook.close();
    },
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
