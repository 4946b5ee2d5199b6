import { DatePicker } from 'antd';
import type { ReactNode } from 'react';
import { useDayRanges } from './ranges.ts';
import { useCommonTexts } from './texts.ts';
import { useClock } from './time.tsx';
import { useUrlState } from './url-state.ts';

/** A range of time in the URL, under `from` and under `endName`. */
export function TimeFilter({ endName }: { endName: string }): ReactNode {
  const c = useCommonTexts();
  const clock = useClock();
  const [url, setUrl] = useUrlState();
  const now = clock.toPicker(Date.now());
  const ranges = useDayRanges(now);
  const [from, end] = [url.from, url[endName]].map((at) => (at && Date.parse(at) ? clock.toPicker(at) : null));
  return (
    <DatePicker.RangePicker
      className="time-filter"
      aria-label={c('timeRange')}
      showTime
      format="YYYY-MM-DD HH:mm"
      allowEmpty
      presets={[{ label: c('lastHour'), value: [now.subtract(1, 'hour'), null] }, ...ranges]}
      value={[from, end]}
      onChange={(range) => {
        const [first, last] = (range ?? []).map((wall) => (wall ? clock.fromPicker(wall) : undefined));
        setUrl({ from: first, [endName]: last });
      }}
    />
  );
}
