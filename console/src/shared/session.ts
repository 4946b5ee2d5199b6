import { createContext, use } from 'react';
import { useGet } from '../api/queries.ts';
import type { Me, Right, ServerInfo } from '../api/types.ts';

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  return use(MeContext) as Me;
}

/** Without an app, asks whether the right is held everywhere. This only hides buttons: the server decides. */
export function useCan(): (right: Right, app?: string) => boolean {
  const me = useMe();
  return (right, app) =>
    me.rights.includes(right) ||
    me.apps.some((held) => held.app === app && (held.rights as readonly Right[]).includes(right));
}

export function useServer(): ServerInfo | undefined {
  return useGet<ServerInfo>('/server').data;
}
