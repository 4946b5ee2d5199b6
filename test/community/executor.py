"""An unmodified pyxxl executor with handlers for tests. Its settings are environment variables."""
import asyncio
import os
import sys
import threading

from pyxxl import ExecutorConfig, PyxxlRunner
from pyxxl.ctx import g

runner = PyxxlRunner(
    ExecutorConfig(
        xxl_admin_baseurl=os.environ["ADMIN"] + "/xxl-job-admin/api/",
        executor_app_name=os.environ["APP"],
        access_token=os.environ["TOKEN"] or None,
        executor_listen_host="127.0.0.1",
        executor_listen_port=int(os.environ["PORT"]),
    )
)


@runner.register(name="ok")
async def ok():
    return "done"


@runner.register(name="fail")
def fail():
    raise ValueError("余额不足")


@runner.register(name="log")
async def log():
    g.logger.info(g.xxl_run_data.executorParams)
    return {"logged": True}


@runner.register(name="sleep")
async def sleep():
    await asyncio.sleep(int(g.xxl_run_data.executorParams) / 1000)


def exit_with_the_test():
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=exit_with_the_test, daemon=True).start()
runner.run_executor()
