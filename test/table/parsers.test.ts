import { describe, expect, it } from "vitest";
import { parseDuration } from "../../src/table/duration.js";
import { parseFee, parsePercent } from "../../src/table/fee.js";
import { parseHours } from "../../src/table/hours.js";
import { parseInstant } from "../../src/table/instant.js";
import { formatMoney, isCurrency, minorDigits, parseMoney } from "../../src/table/money.js";

describe("money", () => {
  it.each([
    ["19.99 CNY", 1999, "CNY"],
    ["0.29 usd", 29, "USD"],
    ["EUR 5", 500, "EUR"],
    ["1,000,000.5CNY", 100000050, "CNY"],
    ["１２．５　ＣＮＹ", 1250, "CNY"],
    ["500.00 JPY", 500, "JPY"],
    ["1.005 KWD", 1005, "KWD"],
    ["90071992547409.91 USD", Number.MAX_SAFE_INTEGER, "USD"],
  ])("reads %s", (text, amount, currency) => expect(parseMoney(text)).toEqual({ amount, currency }));

  it.each([
    ["19.99", /needs its currency/],
    ["5 RMB", /write "CNY"/],
    ["-1 USD", /negative/],
    ["0.001 USD", /USD has 2/],
    ["1.5 JPY", /JPY has none/],
    ["1.000 EUR", /too many decimals/],
    ["1,000 KWD", /unclear/],
    ["90071992547409.92 USD", /too large/],
    ["USD 5 EUR", /not an amount/],
  ])("refuses %s", (text, message) => expect(() => parseMoney(text)).toThrow(message));

  it("writes whole amounts without decimals, and others with all of them", () => {
    const amounts = [5_000_000, 1990, 1, 0, -250];
    expect(amounts.map((amount) => formatMoney({ amount, currency: "CNY" }))).toEqual([
      "50000 CNY",
      "19.90 CNY",
      "0.01 CNY",
      "0 CNY",
      "-2.50 CNY",
    ]);
  });

  it("follows ISO 4217 where Intl does not", () => {
    expect(["IDR", "IQD", "MGA", "JPY"].map(minorDigits)).toEqual([2, 3, 2, 0]);
    expect(["CNY", "cny", "XYZ", "constructor"].map(isCurrency)).toEqual([true, false, false, false]);
  });
});

describe("fees", () => {
  it.each(["0.55%", "0,55 %", ".55%", "5.5‰", "55 bps", "０．５５％"])("reads %s", (text) =>
    expect(parsePercent(text)).toBe(0.0055),
  );

  it("reads a rate, a fixed part or both", () => {
    const fixed = { amount: 30, currency: "USD" };
    expect(parseFee("2.9% + 0.30 USD")).toEqual({ rate: 0.029, fixed });
    expect(parseFee("0.30 USD+2.9%")).toEqual({ rate: 0.029, fixed });
    expect(parseFee("0.30 USD")).toEqual({ rate: 0, fixed });
    expect(parseFee("0")).toEqual({ rate: 0 });
  });

  it.each([
    ["0.55", /could mean 0.55% or 55%/],
    ["2.9% + 0.30", /needs its currency/],
    ["1% + 2%", /not a fee/],
    ["1% +", /not a fee/],
    ["-1%", /negative/],
    ["101%", /more than the whole/],
    ["free", /not a fee/],
  ])("refuses %s", (text, message) => expect(() => parseFee(text)).toThrow(message));
});

describe("hours", () => {
  it("reads spans, also across midnight", () => {
    expect(parseHours("08:00-02:00")).toEqual([{ from: 480, to: 120 }]);
    expect(parseHours("９：００～12:00，13:30 – 24:00")).toEqual([
      { from: 540, to: 720 },
      { from: 810, to: 1440 },
    ]);
  });

  it.each(["8-17", "08:00", "08:60-09:00", "08:00-24:01", "08:00-09:00,", ""])("refuses %j", (text) =>
    expect(() => parseHours(text)).toThrow(/is not/),
  );
});

describe("durations", () => {
  it("reads each unit, and sums", () => {
    expect(["250ms", "5s", "1.5 m", "1h30m", "2d"].map(parseDuration)).toEqual([
      250, 5000, 90_000, 5_400_000, 172_800_000,
    ]);
  });

  it.each(["5", "-5s", "5 seconds ago", "1M", "s", ""])("refuses %j", (text) =>
    expect(() => parseDuration(text)).toThrow(/not a duration/),
  );
});

describe("instants", () => {
  it.each([
    ["2027-02-01T01:00", "Asia/Shanghai", "2027-01-31T17:00Z"],
    ["2027-02-01 1:00:30.5", "UTC", "2027-02-01T01:00:30.500Z"],
    ["2027-02-01T01:00+0530", "Asia/Shanghai", "2027-01-31T19:30Z"],
    ["2027-02-01T24:00", "America/St_Johns", "2027-02-02T03:30Z"],
    ["2027-03-28T02:30", "Europe/Berlin", "2027-03-28T01:30Z"], // Skipped by the clocks.
    ["2027-03-28T12:00", "Europe/Berlin", "2027-03-28T10:00Z"],
    ["2027-10-31T02:30", "Europe/Berlin", "2027-10-31T00:30Z"], // Passed twice.
  ])("reads %s in %s", (text, zone, utc) => expect(parseInstant(text, zone)).toBe(Date.parse(utc)));

  it.each(["2027-02-30T01:00", "2027-13-01T01:00", "2027-02-01T25:00", "2027-02-01", "01/02/2027 01:00"])(
    "refuses %s",
    (text) => expect(() => parseInstant(text, "UTC")).toThrow(/is not/),
  );
});
