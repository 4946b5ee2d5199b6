import { type ReactNode, useState } from 'react';
import type { Tone } from './page.tsx';

export interface Series {
  name: string;
  tone: Tone;
}

export interface Bar {
  title: string;
  /** Written under it. */
  tick?: string;
  /** One per series, from the bottom up. */
  values: number[];
  note?: string;
  /** Draws a line through it, with this label. */
  marker?: string;
  open?(): void;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** The top of the scale, such that each of its four steps is a round number. */
function ceilingOf(highest: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(highest / 4, 1)));
  const step = [1, 1.5, 2, 3, 4, 5, 6, 8, 10].map((each) => Math.floor(each * magnitude));
  return 4 * (step.find((each) => each * 4 >= highest) ?? 1);
}

/** Stacked bars. Arrow keys move along them, and Enter opens one. */
export function BarChart({ label, series, bars }: { label: string; series: Series[]; bars: Bar[] }): ReactNode {
  const [at, setAt] = useState<number | null>(null);
  const ceiling = ceilingOf(Math.max(...bars.map((bar) => sum(bar.values))));
  const active = at === null ? undefined : bars[at];
  const step = (by: number): void => setAt(Math.min(bars.length - 1, Math.max(0, (at ?? -1) + by)));

  return (
    <div className="chart">
      <div className="chart-scale" aria-hidden>
        {[4, 3, 2, 1, 0].map((line) => (
          <span key={line}>{compact.format((ceiling * line) / 4)}</span>
        ))}
      </div>
      <div
        className={bars.length > 60 ? 'chart-plot dense' : 'chart-plot'}
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={at ?? 0}
        aria-valuetext={active && [active.title, ...series.map(({ name }, i) => `${name} ${active.values[i]}`)].join()}
        onPointerLeave={() => setAt(null)}
        onBlur={() => setAt(null)}
        onClick={() => active?.open?.()}
        onKeyDown={({ key }) => {
          if (key === 'Enter') active?.open?.();
          else if (key === 'ArrowLeft' || key === 'ArrowRight') step(key === 'ArrowLeft' ? -1 : 1);
        }}
      >
        {bars.map((bar, index) => (
          <div key={index} className="chart-bar" data-active={index === at} onPointerEnter={() => setAt(index)}>
            {series.map(({ name, tone }, layer) => {
              const height = `${(100 * (bar.values[layer] ?? 0)) / ceiling}%`;
              return bar.values[layer] ? <i key={name} className={`tone-${tone}`} style={{ height }} /> : null;
            })}
            {bar.tick && <span className="chart-tick">{bar.tick}</span>}
            {bar.marker && <span className="marker">{bar.marker}</span>}
          </div>
        ))}
        {active && at !== null && (
          <div className="chart-tip" style={at < bars.length / 2 ? { right: 8 } : { left: 8 }}>
            <strong>{active.title}</strong>
            <Legend series={series} values={active.values} />
            {active.note}
          </div>
        )}
      </div>
    </div>
  );
}

export function Legend({ series, values }: { series: Series[]; values?: number[] }): ReactNode {
  return (
    <div className="legend">
      {series.map(({ name, tone }, index) => (
        <span key={name}>
          <i className={`swatch tone-${tone}`} />
          {name} <b className="number">{values?.[index]?.toLocaleString('en')}</b>
        </span>
      ))}
    </div>
  );
}
