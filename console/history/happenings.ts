import type { FleetEvent, HistoryEntry } from "../../src/router/types.js";
import type { NameOf } from "../live/names.js";
import { pageLink, paymentLink } from "../shell/route.js";
import type { Tone } from "../ui/tone.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";
import { actionOf, describeChange } from "./describe-change.js";
import { differencesOf } from "./differences.js";

interface Story {
  tone: Tone;
  text: string;
  detail?: string;
  link?: string;
}

/** The fleet's events and the table's changes as one list, newest first. */
export function happenings(
  events: FleetEvent[],
  history: HistoryEntry[],
  nameAt: (id: string, at: string) => string,
): (Story & { key: string; at: string })[] {
  return [
    ...events
      .map((event) => ({
        key: `event ${event.number}`,
        at: event.at,
        ...ofEvent(event, (id) => nameAt(id, event.at)),
      }))
      .reverse(),
    ...history.map((entry) => ({
      key: `version ${entry.version}`,
      at: entry.at,
      ...ofEdit(entry, (id) => nameAt(id, entry.at)),
    })),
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
        link: paymentLink(event.paymentId, event.merchant),
      };
    case "doublePayment":
      return {
        tone: "bad",
        text: timeline.doublePayment(event.paymentId),
        detail: someNames(event.channels.map(nameOf)),
        link: paymentLink(event.paymentId, event.merchant),
      };
    case "wrongAmount":
      return {
        tone: "bad",
        text: timeline.wrongAmount(event.paymentId, event.expected, event.paid),
        detail: nameOf(event.channel),
        link: paymentLink(event.paymentId, event.merchant),
      };
    case "abandoned":
      return { tone: "warn", text: timeline.abandoned(event.paymentId), detail: nameOf(event.channel) };
    case "settledByHand":
      return {
        tone: "warn",
        text: timeline.settledByHand(event.paymentId, event.by, event.outcome === "success"),
        detail: nameOf(event.channel),
        link: paymentLink(event.paymentId, event.merchant),
      };
    case "storeReset":
      return { tone: "bad", text: timeline.storeReset };
  }
}

function ofEdit(entry: HistoryEntry, nameOf: NameOf): Story {
  const { action, changes, version, by } = entry;
  const story = {
    tone: "info",
    detail: action === "seed" ? words.version(version) : `${words.version(version)} · ${by}`,
    link: pageLink("history"),
  } as const;
  const [change, ...others] = differencesOf(changes);
  if (!change || action === "rollback") return { ...story, text: actionOf(entry) };
  if (others.length > 0) {
    const [list, id] = change.path;
    const isAboutOne = list === "channels" && id !== undefined && others.every(({ path }) => path[1] === id);
    return {
      ...story,
      text: isAboutOne ? words.timeline.changed(nameOf(id)) : actionOf(entry),
    };
  }
  const { subject, to } = describeChange(change, nameOf);
  return { ...story, text: to && typeof change.to !== "object" ? `${subject} → ${to}` : subject };
}
