import type { FleetEvent, HistoryEntry } from "../../src/router/types.js";
import { pageLink, paymentLink } from "../shell/route.js";
import type { Tone } from "../ui/tone.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";
import { describeChange } from "./describe-change.js";

interface Story {
  tone: Tone;
  text: string;
  detail?: string;
  link?: string;
}

type NameOf = (id: string) => string;

/** The fleet's events and the table's changes as one list, newest first. */
export function happenings(
  events: FleetEvent[],
  history: HistoryEntry[],
  nameOf: NameOf,
): (Story & { key: string; at: string })[] {
  return [
    ...events
      .map((event) => ({ key: `event ${event.number}`, at: event.at, ...ofEvent(event, nameOf) }))
      .reverse(),
    ...history.map((entry) => ({ key: `version ${entry.version}`, at: entry.at, ...ofEdit(entry, nameOf) })),
  ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

function ofEvent(event: FleetEvent, nameOf: NameOf): Story {
  const { timeline } = words;
  switch (event.type) {
    case "ejected":
      return {
        tone: "bad",
        text: timeline.ejected(nameOf(event.channel)),
        detail: words.reason(event.reason),
      };
    case "recovered":
      return { tone: "good", text: timeline.recovered(nameOf(event.channel)) };
    case "capped":
      return { tone: "warn", text: timeline.capped(nameOf(event.channel)) };
    case "capExceeded":
      return {
        tone: "warn",
        text: timeline.capExceeded(nameOf(event.channel)),
        link: paymentLink(event.paymentId),
      };
    case "doublePayment":
      return {
        tone: "bad",
        text: timeline.doublePayment(event.paymentId),
        detail: someNames(event.channels.map(nameOf)),
        link: paymentLink(event.paymentId),
      };
    case "storeReset":
      return { tone: "warn", text: timeline.storeReset };
  }
}

function ofEdit({ action, changes, version, by }: HistoryEntry, nameOf: NameOf): Story {
  const story = {
    tone: "info",
    detail: action === "seed" ? words.version(version) : `${words.version(version)} · ${by}`,
    link: pageLink("history"),
  } as const;
  const [change, another] = changes;
  const isAboutOne = change && changes.every(({ channel }) => channel === change.channel);
  if (!isAboutOne || action === "rollback" || (another && change.channel === undefined))
    return { ...story, text: words.history.actions[action] };
  if (another) return { ...story, text: words.timeline.changed(nameOf(change.channel!)) };
  const { subject, to } = describeChange(change, nameOf);
  const isBrief = change.field !== undefined && typeof change.to !== "object";
  return { ...story, text: isBrief ? `${subject} → ${to}` : subject };
}
