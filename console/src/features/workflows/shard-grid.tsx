import { Button } from 'antd';
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react';
import { LIVE_MS, useGet } from '../../api/queries.ts';
import type { NotableShard, Run, ShardLetters, ShardState, Shards } from '../../api/types.ts';
import { runPath } from '../../shared/links.tsx';
import { Loaded, Panel } from '../../shared/page.tsx';
import { useSay } from '../../shared/texts.ts';
import { useClock } from '../../shared/time.tsx';
import { SHARD_STATES, useTexts } from './texts.ts';
import { SHARD_TONES } from './tones.ts';
import './workflows.css';

/** In the order of drawing, so that the few which matter lie on top. */
const LETTERS: ShardLetters = {
  waiting: 'w',
  skipped: 'k',
  inherited: 'i',
  succeeded: 's',
  cancelled: 'c',
  running: 'r',
  failed: 'f',
};
const STATES = Object.keys(LETTERS) as ShardState[];
const WIDTH = 760;
const LEAST_MARK = 7;
const LISTED = 6;

export function ShardGrid({ run, onChoose }: { run: Run; onChoose(shard: number): void }): ReactNode {
  const t = useTexts();
  const say = useSay();
  const clock = useClock();
  // The state is in the key, so that the shards are read once more when the run ends.
  const query = useGet<Shards>(
    `${runPath(run.id)}/shards`,
    { at: run.state },
    { every: run.endedAt ? false : LIVE_MS },
  );
  const median = query.data?.medianMs;
  const list = (title: string, shards: NotableShard[]): ReactNode =>
    shards.length > 0 && (
      <div>
        <h3>{title}</h3>
        {shards.slice(0, LISTED).map(({ shard, ms, executor }) => (
          <div key={shard} className="row between" title={executor}>
            <Button type="link" size="small" onClick={() => onChoose(shard)}>
              {t('shard', { shard: `${shard}` })}
            </Button>
            <span className="number">{clock.duration(ms)}</span>
          </div>
        ))}
      </div>
    );
  return (
    <Panel title={t('shards')} extra={typeof median === 'number' && t('median', { time: clock.duration(median) })}>
      <Loaded query={query}>
        {({ states, counts, stragglers, failed, slowest }) => (
          <div className="stack">
            <div className="legend">
              {STATES.filter((state) => counts[state] > 0).map((state) => (
                <span key={state} className={`tone-${SHARD_TONES[state]}`}>
                  <i className="swatch" />
                  {say(SHARD_STATES[state])} <b>{counts[state].toLocaleString('en')}</b>
                </span>
              ))}
            </div>
            <ShardMap states={states} onChoose={onChoose} />
            <div className="shard-lists">
              {list(t('stragglers'), stragglers)}
              {list(t('failedShards'), failed)}
              {list(t('slowest'), slowest)}
            </div>
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

function ShardMap({ states, onChoose }: { states: string; onChoose(shard: number): void }): ReactNode {
  const t = useTexts();
  const canvas = useRef<HTMLCanvasElement>(null);
  const side = Math.max(1, Math.min(20, Math.floor(Math.sqrt((WIDTH * 240) / states.length))));
  const columns = Math.floor(WIDTH / side);

  useEffect(() => {
    const pen = canvas.current?.getContext('2d');
    if (!pen) return;
    pen.reset();
    const colours = getComputedStyle(pen.canvas);
    for (const state of STATES) {
      pen.fillStyle = colours.getPropertyValue(`--${SHARD_TONES[state]}`);
      pen.globalAlpha = side < LEAST_MARK && (state === 'succeeded' || state === 'inherited') ? 0.35 : 1;
      const cell = side > 4 ? side - 1 : side;
      // One straggler among 100,000 must still catch the eye.
      const size = state === 'running' || state === 'failed' ? Math.max(cell, LEAST_MARK) : cell;
      const spill = (size - cell) / 2;
      for (let at = states.indexOf(LETTERS[state]); at >= 0; at = states.indexOf(LETTERS[state], at + 1)) {
        pen.fillRect((at % columns) * side - spill, Math.floor(at / columns) * side - spill, size, size);
      }
    }
  }, [states, side, columns]);

  function choose({ nativeEvent: { offsetX, offsetY }, currentTarget }: MouseEvent<HTMLCanvasElement>): void {
    const shown = (side * currentTarget.clientWidth) / WIDTH;
    const shard = Math.floor(offsetY / shown) * columns + Math.floor(offsetX / shown);
    if (shard < states.length) onChoose(shard);
  }

  const height = Math.ceil(states.length / columns) * side;
  return (
    <canvas
      ref={canvas}
      className="shard-map"
      role="img"
      aria-label={t('shardMap')}
      width={WIDTH}
      height={height}
      onClick={choose}
    />
  );
}
