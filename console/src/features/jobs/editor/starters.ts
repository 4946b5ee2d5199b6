import type { ScriptLanguage } from '../../../api/types.ts';

const python = `import sys

param, shard, shards = sys.argv[1:4]
print("param=%s shard=%s/%s" % (param, shard, shards))
`;

/** What a new script begins as. Executors pass the parameter, the shard and the number of shards. */
export const STARTERS: Record<ScriptLanguage, string> = {
  shell: '#!/bin/bash\nset -eu\n\necho "param=$1 shard=$2/$3"\n',
  python,
  python2: python,
  node: "const [param, shard, shards] = process.argv.slice(2);\nconsole.log('param=%s shard=%s/%s', param, shard, shards);\n",
  php: '<?php\n[, $param, $shard, $shards] = $argv;\necho "param=$param shard=$shard/$shards\\n";\n',
  powershell: 'Write-Output "param=$($args[0]) shard=$($args[1])/$($args[2])"\n',
  groovy: `import com.xxl.job.core.context.XxlJobHelper
import com.xxl.job.core.handler.IJobHandler

class Job extends IJobHandler {
    void execute() {
        XxlJobHelper.log("param={}", XxlJobHelper.getJobParam())
    }
}
`,
};
