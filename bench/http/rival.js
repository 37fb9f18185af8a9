// Plain Fastify: an empty POST, and one that draws from a Redis List with LLEN and then LINDEX.
import Fastify from "fastify";
import { Redis } from "ioredis";

const redis = new Redis(process.argv[2]);
for (let id = 101; id <= 110; id++) await redis.rpush("list", Array(10_000).fill(id));

const app = Fastify();
app.post("/empty", () => ({}));
app.post("/list", async () => {
  const length = await redis.llen("list");
  return { channel: await redis.lindex("list", Math.floor(Math.random() * length)) };
});
console.log(JSON.stringify({ url: await app.listen({ host: "127.0.0.1", port: 0 }) }));
