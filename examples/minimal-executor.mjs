// The dial-out protocol without belfry-executor, as a start for one in another language. Start it as first-job.mjs.
// It leaves out what a real one adds: reconnecting, logs, draining, and forgetting old ids.
import { randomUUID } from 'node:crypto';
import { WebSocket } from 'ws';

const { BELFRY_URL, BELFRY_EXECUTOR_TOKEN } = process.env;
const headers = { authorization: `Bearer ${BELFRY_EXECUTOR_TOKEN}` };
const socket = new WebSocket(`${BELFRY_URL}/dial-out`, 'belfry.v1', { headers });
const send = (message) => socket.send(JSON.stringify(message));

const standings = new Map();
const barred = new Set();

function standingOf([id, sentAt]) {
  if (!standings.has(id)) barred.add(`${id}@${sentAt}`);
  return standings.get(id) ?? 'absent';
}

function run({ seq, attempts }) {
  const fresh = attempts.filter(([id]) => !standings.has(id));
  const late = fresh.filter(([id, sentAt]) => barred.has(`${id}@${sentAt}`));
  send({ type: 'answer', seq, declined: late.map(([id]) => ({ id, why: 'busy', message: 'It was called off.' })) });
  for (const [id, , , , , , param] of fresh.filter((attempt) => !late.includes(attempt))) {
    standings.set(id, 'reporting');
    send({ type: 'report', seq: id, logs: [], results: [{ id, outcome: 'succeeded', message: param.toUpperCase() }] });
  }
}

socket.on('open', () => {
  const offers = { handlers: ['shout'], scripts: [], http: false };
  send({ type: 'hello', app: 'examples', address: `dial-out:${randomUUID()}`, offers });
});
socket.on('message', (frame) => {
  const message = JSON.parse(frame);
  const { type, seq } = message;
  if (type === 'welcome') {
    send({ type: 'declare', jobs: [{ handler: 'shout', settings: { param: 'hello', schedule: { every: '2s' } } }] });
  } else if (type === 'ping') send({ type: 'pong', seq, now: Date.now(), running: [] });
  else if (type === 'run') run(message);
  else if (type === 'ack') standings.set(seq, 'ended');
  else if (type === 'refusal') console.error(message.message);
  else if (type === 'stop' || type === 'inspect')
    send({ type: 'answer', seq, standings: message.attempts.map(standingOf) });
});
