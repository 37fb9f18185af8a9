import type { ChannelReport } from "../../src/router/types.js";
import { words } from "../words/index.js";

export function headline(channels: ChannelReport[]): string {
  if (channels.every(({ state }) => state !== "active" && state !== "recovering" && state !== "ejected"))
    return words.channels.noneLeft;
  const active = channels.filter(({ state }) => state === "active").length;
  return active === channels.length
    ? words.channels.allWell(active)
    : words.channels.someActive(active, channels.length);
}
