import { useQuery, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { ApiError, call } from '../api/client.ts';
import { CALM_MS } from '../api/queries.ts';
import type { Me, SessionState } from '../api/types.ts';
import { Trouble } from '../shared/page.tsx';
import { MeContext } from '../shared/session.ts';
import { SignIn } from './sign-in.tsx';

const ME = ['me'];

/** Shows the sign-in form in place of any page. The URL stays, so signing in leads to the page that was asked for. */
export function SessionGate({ children }: { children: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const { data: me, error } = useQuery({
    queryKey: ME,
    // Being signed out is no error, but /me would answer with one.
    queryFn: async () => {
      const { signedIn } = await call<SessionState>('GET', '/session');
      return signedIn ? call<Me>('GET', '/me') : null;
    },
    refetchInterval: ({ state }) => state.data !== null && CALM_MS,
  });

  useEffect(
    () =>
      queries.getQueryCache().subscribe((event) => {
        const failure = event.type === 'updated' && event.action.type === 'error' && event.action.error;
        if (failure instanceof ApiError && failure.status === 401) queries.setQueryData(ME, null);
      }),
    [queries],
  );

  if (me === undefined) return <Trouble error={error} />;
  // Whoever signs in next must not see what was loaded for the last user.
  if (me === null) return <SignIn onSignedIn={() => queries.resetQueries()} />;
  return <MeContext value={me}>{children}</MeContext>;
}
