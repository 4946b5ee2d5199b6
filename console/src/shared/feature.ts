import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import type { Right } from '../api/types.ts';
import type { Text } from './texts.ts';

export interface MenuEntry {
  path: string;
  label: Text;
  icon: ComponentType;
  section: 'scheduling' | 'fleet' | 'access';
  /** Shown only to users who hold this everywhere. */
  right?: Right;
}

/** What a folder under features/ adds to the console. Its pages load when they are first opened. */
export interface Feature {
  routes: RouteObject[];
  menu: MenuEntry[];
}

export function page(path: string, load: () => Promise<{ default: ComponentType }>): RouteObject {
  return { path, lazy: async () => ({ Component: (await load()).default }) };
}
