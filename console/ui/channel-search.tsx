import type { VNode } from "preact";
import { words } from "../words/index.js";

export function ChannelSearch({ value, onChange }: { value: string; onChange(value: string): void }): VNode {
  return (
    <input
      type="search"
      aria-label={words.findChannel}
      placeholder={words.findChannel}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

export function matching<T extends { id: string; name?: string; provider?: string }>(
  channels: T[],
  search: string,
): T[] {
  const sought = search.trim().toLowerCase();
  return channels.filter(({ id, name, provider }) =>
    [id, name, provider].some((text) => text?.toLowerCase().includes(sought)),
  );
}
