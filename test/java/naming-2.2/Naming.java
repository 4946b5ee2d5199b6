import com.xxl.job.core.executor.XxlJobExecutor;

/** Says what an executor registers as, from xxl-job-core 2.2 on. */
class Naming {
  static void set(XxlJobExecutor executor, String app, String address) {
    executor.setAppname(app);
    executor.setAddress(address);
  }
}
