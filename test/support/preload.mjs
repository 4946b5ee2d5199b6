// Loaded into a server under test. It shortens the engine's waits, and lets the test move the wall clock.
import { DEFAULT_LIMITS } from '../../dist/src/engine/limits.js';

const { limits, clockOffset } = JSON.parse(process.env.BELFRY_TEST_PRELOAD);
Object.assign(DEFAULT_LIMITS, limits);

let offset = clockOffset;
const trueNow = Date.now;
Date.now = () => trueNow() + offset;
process.on('message', (message) => {
  offset = message.clockOffset;
  process.send('moved');
});
process.channel?.unref();
