import com.xxl.job.core.biz.model.ReturnT;
import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.IJobHandler;
import com.xxl.job.core.log.XxlJobFileAppender;
import com.xxl.job.core.log.XxlJobLogger;
import com.xxl.job.core.util.ShardingUtil;

/** Registers a handler with xxl-job-core 2.2 or earlier. */
class Api {
  static void register(String name, TestExecutor.Handler handler) {
    XxlJobExecutor.registJobHandler(name, new IJobHandler() {
      @Override
      public ReturnT<String> execute(String param) throws Exception {
        var sharding = ShardingUtil.getShardingVo();
        var verdict = handler.run(new TestExecutor.Call(
            param, sharding.getIndex(), sharding.getTotal(), XxlJobFileAppender.contextHolder.get(),
            line -> XxlJobLogger.log("{}", line)));
        return new ReturnT<>(verdict.succeeded() ? 200 : 500, verdict.message());
      }
    });
  }
}
