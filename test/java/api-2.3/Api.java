import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.IJobHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Registers a handler with xxl-job-core 2.3 and later. */
class Api {
  static void register(String name, TestExecutor.Handler handler) throws Exception {
    Method logFileName = staticMethod(XxlJobHelper.class, "get(Job)?LogFileName");
    staticMethod(XxlJobExecutor.class, "regist(ry)?JobHandler").invoke(null, name, new IJobHandler() {
      @Override
      public void execute() throws Exception {
        var verdict = handler.run(new TestExecutor.Call(
            XxlJobHelper.getJobParam(), XxlJobHelper.getShardIndex(), XxlJobHelper.getShardTotal(),
            (String) logFileName.invoke(null), line -> XxlJobHelper.log("{}", line)));
        XxlJobHelper.handleResult(verdict.succeeded() ? 200 : 500, verdict.message());
      }
    });
  }

  /** Finds a method that 3.3 renamed. */
  private static Method staticMethod(Class<?> type, String pattern) {
    return Arrays.stream(type.getMethods())
        .filter(method -> Modifier.isStatic(method.getModifiers()) && method.getName().matches(pattern))
        .findFirst()
        .orElseThrow();
  }
}
