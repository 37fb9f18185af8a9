// These functions confine a merchant's token to its own merchant.

import type { ChannelReport, FleetEvent, Status } from "../../../router/types.js";
import { isMapping } from "../../../table/json.js";
import { ownerOf } from "../../../table/merchants.js";
import type { Call } from "../api/endpoint.js";
import { fieldsIn } from "../api/input.js";
import { Refusal } from "../api/problems.js";

/** The `forMerchant` of an endpoint that reads or changes payments. */
export const OWN_PAYMENTS = "It finds only its own merchant's payments.";

/** A query or a body, with the merchant of the caller's token. */
export function confined<Fields extends { merchant?: string }>(fields: Fields, { caller }: Call): Fields {
  const { merchant } = caller;
  if (merchant === undefined) return fields;
  if (merchant !== (fields.merchant ?? merchant))
    throw new Refusal("forbidden", "this token is for another merchant");
  return { ...fields, merchant };
}

/** A body that is no object stays as it is, for the library to refuse. */
export function bodyOf<Body extends { merchant?: string }>(call: Call): Body {
  const body = fieldsIn(call.body) as Body;
  return isMapping(body) ? confined(body, call) : body;
}

/**
 * Hides a shared channel's volume, caps, findings and list of merchants, which would reveal other merchants'
 * business.
 */
export function statusForToken(status: Status, merchant: string): Status {
  const asOwn = (channel: ChannelReport): ChannelReport =>
    ownerOf(channel) === merchant
      ? channel
      : {
          ...channel,
          merchant: undefined,
          lastUsedAt: undefined,
          caps: [],
          volume: {},
          rebate: undefined,
          findings: undefined,
        };
  return { ...status, channels: status.channels.map(asOwn) };
}

/**
 * Keeps the events about the merchant's payments and own channels, and about the health of the channels that
 * it shares.
 */
export function eventsForToken(events: FleetEvent[], { channels }: Status, merchant: string): FleetEvent[] {
  const usable = new Map(channels.map((channel) => [channel.id, channel]));
  return events.filter((event) => {
    if (("paymentId" in event || "cap" in event) && event.merchant !== merchant) return false;
    if ("cap" in event) return ownerOf(usable.get(event.channel) ?? {}) === merchant;
    if ("paymentId" in event) return true;
    return "channel" in event ? usable.has(event.channel) : event.type === "storeReset";
  });
}
