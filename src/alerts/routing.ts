/** Who is told of which incidents. */
import type { AlertSpec } from '../engine/alert-spec.ts';
import type { Channel } from './channels/channel.ts';

export interface Route<Item> {
  readonly channel: Channel;
  /** For an email channel. */
  readonly to?: string[];
  readonly items: Item[];
}

/** A name that no channel has must not swallow an alert, so the default channels stand in for it. */
function channelsFor(names: readonly string[] | undefined, channels: readonly Channel[]): Channel[] {
  const withDefaults = !names || names.some((name) => !channels.some((channel) => channel.name === name));
  return channels.filter(({ name, spec }) => names?.includes(name) || (withDefaults && spec.default));
}

function append<Key, Item>(map: Map<Key, Item[]>, key: Key, item: Item): void {
  const items = map.get(key);
  if (!items) map.set(key, [item]);
  else if (items.at(-1) !== item) items.push(item);
}

/** One route for each channel, and for email one for each set of addresses that are to hear of the same items. */
export function routesOf<Item extends { id: number }>(
  items: readonly Item[],
  alertsOf: (item: Item) => AlertSpec,
  channels: readonly Channel[],
): Route<Item>[] {
  const isEmail = ({ spec }: Channel): boolean => spec.kind === 'email';
  const byChannel = new Map<Channel, Item[]>();
  const byAddress = new Map(channels.filter(isEmail).map((channel) => [channel, new Map<string, Item[]>()]));
  for (const item of items) {
    const { channels: names, email = [] } = alertsOf(item);
    const chosen = channelsFor(names, channels);
    const mail = (channel: Channel | undefined, addresses: readonly string[]): void => {
      const mailboxes = channel && byAddress.get(channel);
      if (mailboxes) for (const address of addresses) append(mailboxes, address, item);
    };
    for (const channel of chosen) {
      if (channel.spec.kind === 'email') mail(channel, channel.spec.to);
      else append(byChannel, channel, item);
    }
    mail(chosen.find(isEmail) ?? channels.find(isEmail), email);
  }

  const routes: Route<Item>[] = [...byChannel].map(([channel, its]) => ({ channel, items: its }));
  for (const [channel, mailboxes] of byAddress) {
    const alike = new Map<string, string[]>();
    for (const [address, its] of mailboxes) append(alike, its.map(({ id }) => id).join(), address);
    for (const to of alike.values()) routes.push({ channel, to, items: mailboxes.get(to[0] ?? '') ?? [] });
  }
  return routes;
}
