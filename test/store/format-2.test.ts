// What release 0.2.0 stored. If one of these tests fails, its data would no longer open: add a migration instead.
import { expect, test } from "vitest";
import { keyOf, referenceOf } from "../../src/payments/reference.js";
import { pack, unpack } from "../../src/stores/redis/packed-record.js";

const key = "8b5575a58fb705173ba522";
const reference = `${key}018a1df1fe`;

test("an order keeps its key and its references", () => {
  expect(keyOf("order-1", "m1")).toBe(key);
  expect(referenceOf({ pool: "shop", secret: "a secret" }, key, 1, "wx-1")).toBe(reference);
});

test("a record in Redis keeps its columns", () => {
  const at = 1_798_872_482_000;
  const attempt = {
    channel: "wx-1",
    reference,
    at,
    day: 20_820,
    expiresAt: at + 900_000,
    reported: ["pending", "success"],
    amount: 1999,
    currency: "CNY",
    method: "wechat",
    why: { version: 3, chance: 0.25, rule: "large", basis: "holdout" },
    fee: 12,
    reserved: ["day:amount", "hour:count"],
    inDoubt: true,
    answeredAt: at + 412,
    paidDay: 20_821,
    code: "SUCCESS",
    providerId: "42001",
    cohort: { share: 0.05, group: 7, isHeldOut: true },
    country: "CN",
  };
  const record = {
    key,
    id: "order-1",
    merchant: "m1",
    attempts: [attempt],
    revision: 99,
    keepUntil: at + 5000,
    followUpAt: at + 10,
    epoch: 1,
  };
  const packed =
    '[99,[["wx-1","018a1df1fe",1798872482000,20820,900000,"p,s",1999,"CNY","wechat",3,0.25,12,"da,hour:count",1,412,1,"SUCCESS","42001",' +
    '"large","holdout",[0.05,7,1],{"country":"CN"}]],5000,"order-1","m1",10,{"epoch":1}]';
  expect(unpack(key, packed)).toEqual(record);
  expect(pack(record)).toBe(packed);
});
