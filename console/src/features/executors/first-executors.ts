/** The smallest executor in each language. `url` and `app` are quoted strings. */
export const FIRST_EXECUTORS: Record<string, (url: string, app: string) => string> = {
  Java: (url, app) => `// Spring, with com.xuxueli:xxl-job-core 2.3 or later
@Configuration
public class Jobs {
    @Bean
    public XxlJobSpringExecutor executor() {
        XxlJobSpringExecutor executor = new XxlJobSpringExecutor();
        executor.setAdminAddresses(${url});
        executor.setAppname(${app});
        executor.setAccessToken(System.getenv("BELFRY_EXECUTOR_TOKEN"));
        executor.setLogPath("./job-logs");
        return executor;
    }

    @XxlJob("hello")
    public void hello() {
        XxlJobHelper.log("Hello, {}", XxlJobHelper.getJobParam());
    }
}`,
  'Node.js': (url, app) => `// In Belfry's folder: npm pack ./executor
// In yours: npm install path/to/belfry-executor-*.tgz
import { Executor } from "belfry-executor";

const executor = new Executor({ url: ${url}, app: ${app} });
executor.handle("hello", ({ param, log }) => log.info("Hello,", param));
await executor.start();`,
  Go: (url, app) => `package main

import (
	"context"
	"log"
	"os"

	xxl "github.com/xxl-job/xxl-job-executor-go"
)

func main() {
	executor := xxl.NewExecutor(
		xxl.ServerAddr(${url}),
		xxl.RegistryKey(${app}),
		xxl.AccessToken(os.Getenv("BELFRY_EXECUTOR_TOKEN")),
	)
	executor.Init()
	executor.RegTask("hello", func(_ context.Context, run *xxl.RunReq) string {
		return "Hello, " + run.ExecutorParams
	})
	log.Fatal(executor.Run())
}`,
  Python: (url, app) => `# pip install pyxxl
import os
from pyxxl import ExecutorConfig, PyxxlRunner

runner = PyxxlRunner(ExecutorConfig(
    xxl_admin_baseurl=${url.replace(/"$/, '/api/"')},
    executor_app_name=${app},
    access_token=os.environ["BELFRY_EXECUTOR_TOKEN"],
))

@runner.register(name="hello")
async def hello():
    return "Hello"

runner.run_executor()`,
};
