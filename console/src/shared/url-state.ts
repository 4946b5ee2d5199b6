import { useSearchParams } from 'react-router';

export type UrlState = Record<string, string | undefined>;

/** The query string as state, so that every view can be linked to. A change returns to the first page. */
export function useUrlState(): [UrlState, (change: UrlState) => void] {
  const [params, setParams] = useSearchParams();
  const change = (values: UrlState): void => {
    // From the address bar, since a change that was held back for typing may be older than the last render.
    const current = Object.fromEntries(new URLSearchParams(location.search));
    const entries = Object.entries<string | undefined>({ ...current, cursor: undefined, ...values });
    setParams(
      entries.filter((entry): entry is [string, string] => Boolean(entry[1])),
      { replace: true, preventScrollReset: true },
    );
  };
  return [Object.fromEntries(params), change];
}
