import { afterAll } from "vitest";
import { redisStore } from "../../src/redis/index.js";
import { startRedis } from "../support/redis-server.js";
import { storeContract } from "./contract.js";

const redis = await startRedis();
afterAll(() => redis.stop());

storeContract("Redis", () => redisStore(redis.url));
