// Whether the service's heap stays level under load. Run: node bench/soak.js [SECONDS] [redis|disk]
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { startRedis } from "../test/support/redis-server.js";
import { startService, wrk } from "./http/harness.js";
import { figure, percentile, verdict } from "./support/measure.js";

const SAMPLES = 20;
const ALLOWED_GROWTH = 1.1;

const [length = "600", store = "redis"] = process.argv.slice(2);
const seconds = Number(length);
if (!(Number.isInteger(seconds) && seconds >= SAMPLES) || !["redis", "disk"].includes(store)) {
  console.error(`Usage: node bench/soak.js [SECONDS, ${SAMPLES} or more] [redis|disk]`);
  process.exit(2);
}

const redis = store === "redis" ? await startRedis() : undefined;
const client = redis && new Redis(redis.url);
const retention = ["--keep-settled", "5s", "--keep-open", "10s"];
const service = await startService(...retention, ...(redis ? ["--redis", redis.url] : []));
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

const load = wrk(service.url, "mixed", seconds);
const heaps = [];
for (let sample = 1; sample < SAMPLES; sample++) {
  await sleep((seconds * 1000) / SAMPLES);
  const { heapUsed, external, rss } = await service.usage(true);
  heaps.push(heapUsed + external);
  const stored =
    client && `, Redis ${megabytes((await client.info("memory")).match(/used_memory:(\d+)/)[1])}`;
  const at = Math.round((sample * seconds) / SAMPLES);
  console.log(
    `${at} s: heap and buffers ${megabytes(heaps.at(-1))}, resident ${megabytes(rss)}${stored ?? ""}`,
  );
}
const { requests, refused, lost } = await load;
client?.disconnect();
await service.stop();
await redis?.stop();

console.log(
  `${figure(requests)} requests, ${figure(refused)} refused (1 in 1,000 is malformed), ${lost} lost`,
);
// The first quarter is warm-up.
const quarter = SAMPLES / 4;
const [early, late] = [heaps.slice(quarter, 2 * quarter), heaps.slice(-quarter)].map((part) =>
  percentile(part, 0.5),
);
const measured = `${megabytes(early)} in the second quarter, ${megabytes(late)} in the last`;
verdict(`heap over ${seconds} s on ${store}`, measured, "level, within 10%", late <= early * ALLOWED_GROWTH);
