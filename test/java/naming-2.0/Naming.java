import com.xxl.job.core.executor.XxlJobExecutor;

/** Up to xxl-job-core 2.1, an executor always registers its own IP address and port. */
class Naming {
  static void set(XxlJobExecutor executor, String app, String address) {
    executor.setAppName(app);
  }
}
