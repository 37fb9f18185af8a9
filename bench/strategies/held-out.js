// Scenarios that no constant of the learner was chosen on.
import { channel, scenario } from "./scenario.js";

const down = (at, lasts) => ({ at, for: lasts, faults: "100%" });
const to = (success, timing) => ({ success: `${success}%`, ...timing });
const quickly = (one) => ({ ...one, latency: "80ms" });

export const heldOut = {
  "two channels": scenario("5/s", "2h", [channel(88), channel(91, to(80, { at: "50m", for: "30m" }))]),
  "near perfect": scenario(
    "30/s",
    "30m",
    [channel(99.5, to(96, { at: "10m", for: "10m" })), channel(99), channel(98)].map(quickly),
  ),
  "rolling outages": scenario("8/s", "90m", [
    channel(94, down("10m", "30m")),
    channel(91, down("20m", "30m")),
    channel(88, down("30m", "5m")),
    channel(80),
  ]),
  "partial hang": scenario("15/s", "1h", [
    channel(93, { at: "15m", for: "20m", timeouts: "35%" }),
    channel(89),
    channel(87),
  ]),
  "down at the start": scenario("10/s", "1h", [channel(96, down("0s", "15m")), channel(90), channel(87)]),
  "leaders take turns": scenario(
    "10/s",
    "2h",
    [0, 20, 40].map((at) => channel(84, to(94, { at: `${at}m`, for: "20m", every: "1h" }))),
  ),
  "slow riser": scenario("20/s", "1h", [channel(89), channel(86), channel(78, to(96, { over: "50m" }))]),
  "night and day": scenario(
    "1/min",
    "3d",
    [
      channel(93, to(70, { at: "1h", for: "4h", every: "1d" })),
      channel(89),
      channel(84, to(96, { at: "36h" })),
    ],
    { changes: [{ at: "7h", over: "3h", for: "13h", every: "1d", rate: "20/min" }] },
  ),
  "flash sale": scenario(
    "2/s",
    "1h",
    [channel(95, { at: "31m", for: "3m", faults: "45%" }), channel(92), channel(88)],
    {
      changes: [{ at: "30m", for: "5m", rate: "200/s" }],
    },
  ),
  "coin flips": scenario("4/s", "3h", [
    channel(55),
    channel(62, to(45, { at: "1h", for: "1h" })),
    channel(50),
    channel(58),
  ]),
  "fifty channels": scenario(
    "50/s",
    "30m",
    Array.from({ length: 50 }, (_, place) => channel(70 + ((place * 37) % 26))),
  ),
  "one country breaks": scenario(
    "12/s",
    "1h",
    [channel(95, to(30, { when: { country: "BR" }, at: "20m", for: "20m" })), channel(91), channel(89)],
    { segments: ["US", "DE", "BR", "JP", "IN"].map((country) => ({ country })) },
  ),
};
