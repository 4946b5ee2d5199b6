import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.log.XxlJobFileAppender;
import java.io.File;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.function.Consumer;

/** An unmodified XXL-JOB executor with handlers for tests. Its settings are environment variables. */
public class TestExecutor {
  record Call(String param, int shard, int shards, String logFile, Consumer<String> log) {}

  record Verdict(boolean succeeded, String message) {}

  interface Handler {
    Verdict run(Call call) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    // Otherwise 3.3 keeps unsent results in one fixed folder, and resends those of other tests.
    XxlJobFileAppender.initLogPath(System.getenv("LOG_FOLDER"));

    add("ok", call -> new Verdict(true, "done"));
    add("fail", call -> new Verdict(false, "余额不足"));
    add("throw", call -> {
      throw new IllegalStateException("boom");
    });
    add("sleep", call -> {
      call.log().accept("going to sleep");
      Thread.sleep(Long.parseLong(call.param()));
      return new Verdict(true, "woke");
    });
    add("ignoreInterrupts", TestExecutor::ignoreInterrupts);
    add("digest", TestExecutor::digest);
    add("shard", call -> new Verdict(true, call.shard() + "/" + call.shards()));
    add("log", call -> {
      call.log().accept("开始结算");
      call.log().accept(call.param());
      return new Verdict(true, "logged");
    });

    XxlJobExecutor executor = new XxlJobExecutor();
    executor.setAdminAddresses(System.getenv("ADMINS"));
    Naming.set(executor, System.getenv("APP"), System.getenv("ADDRESS"));
    executor.setAccessToken(System.getenv("TOKEN"));
    executor.setIp("127.0.0.1");
    executor.setPort(Integer.parseInt(System.getenv("PORT")));
    executor.setLogPath(System.getenv("LOG_FOLDER"));
    executor.start();
    Runtime.getRuntime().addShutdownHook(new Thread(executor::destroy));

    // Standard input ends when the test's process does, however that ends.
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  /** Each call is reported on standard output, so that tests can count calls without asking the server. */
  private static void add(String name, Handler handler) throws Exception {
    Api.register(name, call -> {
      String attemptId = new File(call.logFile()).getName().replace(".log", "");
      System.out.println(String.join(" ", "call", name, attemptId, "" + call.shard(), "" + call.shards()));
      return handler.run(call);
    });
  }

  private static Verdict ignoreInterrupts(Call call) {
    long until = System.currentTimeMillis() + Long.parseLong(call.param());
    while (System.currentTimeMillis() < until) {
      try {
        Thread.sleep(20);
      } catch (InterruptedException ignored) {
        call.log().accept("interrupted, and carrying on");
      }
    }
    return new Verdict(true, "carried on");
  }

  private static Verdict digest(Call call) throws Exception {
    byte[] bytes = call.param().getBytes(StandardCharsets.UTF_8);
    BigInteger hash = new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes));
    return new Verdict(true, String.format("%d %064x", bytes.length, hash));
  }
}
