// An unmodified executor from npm's xxl-job, with handlers for tests. Its settings are environment variables.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

const { PACKAGES, ADMIN, APP, TOKEN, PORT } = process.env;
const require = createRequire(`${PACKAGES}/`);
const express = require('express');
const { createXxlJobExecutor } = require('xxl-job');

const handlers = {
  ok: async () => 'done',
  fail: () => Promise.reject(new Error('余额不足')),
  log: async (logger, _request, param) => void logger.info(param),
  sleep: (_logger, _request, param) => sleep(Number(param)),
};

const app = express().use(express.json());
app.listen(Number(PORT), '127.0.0.1', () =>
  createXxlJobExecutor({
    app,
    baseUrl: `http://127.0.0.1:${PORT}`,
    scheduleCenterUrl: `${ADMIN}/`,
    executorKey: APP,
    accessToken: TOKEN || undefined,
    logStorage: 'local',
    jobHandlers: new Map(Object.entries(handlers)),
  }).initialization(),
);
process.stdin.resume().on('end', () => process.exit());
