// The service under wrk at 64 connections, tokens on. Each rival is sent the same requests as we are.
import { startRedis } from "../test/support/redis-server.js";
import { startRival, startService, wrk } from "./http/harness.js";
import { figure, percentile, sideBySide, verdict } from "./support/measure.js";

const SECONDS = 1;
const ROUNDS = 7;

const redis = await startRedis();
const [rival, onRedis, onDisk] = await Promise.all([
  startRival(redis.url),
  startService("--redis", redis.url),
  startService(),
]);

const loads = {
  "empty POST": [rival, "/empty", "bare"],
  pick: [onRedis, "/v1/pick", "bare"],
  "empty POST, sent a payment": [rival, "/empty", "payments"],
  "pick for a payment": [onRedis, "/v1/pick", "payments"],
  "LLEN and LINDEX": [rival, "/list", "payments"],
  "route on Redis": [onRedis, "/v1/route", "payments"],
  "route on disk": [onDisk, "/v1/route", "payments"],
};
const cpu = Object.fromEntries(Object.keys(loads).map((name) => [name, []]));

async function measure(name) {
  const [server, path, kind] = loads[name];
  const before = await server.usage();
  const { requests, seconds, refused, lost } = await wrk(server.url + path, kind, SECONDS);
  if (refused + lost > 0) throw new Error(`${name}: ${refused} requests were refused and ${lost} lost`);
  cpu[name].push(((await server.usage()).cpuMicroseconds - before.cpuMicroseconds) / requests);
  return requests / seconds;
}

const contenders = Object.fromEntries(Object.keys(loads).map((name) => [name, () => measure(name)]));
const rates = await sideBySide(contenders, ROUNDS);
for (const server of [rival, onRedis, onDisk, redis]) await server.stop();

for (const [name, rate] of Object.entries(rates)) {
  const cost = figure(percentile(cpu[name].slice(1), 0.5));
  console.log(
    `${name.padEnd(28)}${figure(rate).padStart(8)}/s ${cost.padStart(6)} µs of the server's CPU each`,
  );
}
console.log();
for (const [ours, theirs, target] of [
  ["pick", "empty POST", 0.85],
  ["pick for a payment", "empty POST, sent a payment", 0.85],
  ["route on Redis", "LLEN and LINDEX", 1],
  ["route on disk", "LLEN and LINDEX", 0.5],
]) {
  const ratio = rates[ours] / rates[theirs];
  verdict(`${ours}, against ${theirs}`, `${ratio.toFixed(2)}×`, `${target}×`, ratio >= target);
}
