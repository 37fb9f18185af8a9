import { nearest } from "../../wording.js";
import { readHeader } from "../headers.js";
import * as read from "./cells.js";

export interface ColumnKind {
  /** The headers that name it, with commas between. Messages use the first. */
  headers: string;
  read: read.CellReader;
  /** Where its value goes in a channel. Each cap has a slot of its own, and `table` stands for the whole table. */
  path: readonly (string | number)[];
}

function kind(headers: string, reader: read.CellReader, ...path: (string | number)[]): ColumnKind {
  return { headers, read: reader, path };
}

export const idColumn = kind(
  "id, channel id, code, channel code, 渠道ID, 通道ID, 渠道编号, 通道编号, 渠道编码, 渠道代码, 渠道号, 编号",
  read.id,
  "id",
);
export const nameColumn = kind("name, channel name, 渠道名称, 通道名称, 渠道名, 名称", read.text, "name");
export const currencyColumn = kind(
  "currencies, currency, 币种, 货币, 支持币种",
  read.currencies,
  "accepts",
  "currency",
);
/** The id, or the name if another column is the id. */
export const channelColumn = kind("channel, payment channel, 渠道, 通道, 支付渠道", read.id, "id");

const kinds = [
  idColumn,
  nameColumn,
  currencyColumn,
  channelColumn,
  kind("merchant, merchants, merchant id, 商户, 商户号, 商户ID, 商户编号", read.merchants, "merchant"),
  kind("weight, weights, 权重, 权重值, 渠道权重", read.weight, "weight"),
  kind("fee, fees, fee rate, fee percent, rate, 费率, 手续费, 手续费率, 渠道费率", read.fee, "fee"),
  kind("status, state, channel status, current status, 状态, 当前状态, 渠道状态", read.text, "status"),
  kind("provider, psp, 服务商, 提供商, 供应商, 支付机构", read.text, "provider"),
  kind("methods, method, payment methods, payment method, 支付方式", read.list, "accepts", "method"),
  kind("countries, country, 国家, 国家/地区", read.list, "accepts", "country"),
  kind(
    "min amount, minimum amount, 最小金额, 最低金额, 单笔最小, 单笔下限",
    read.amountLimit,
    "accepts",
    "amount",
    "min",
  ),
  kind(
    "max amount, maximum amount, 最大金额, 最高金额, 单笔最大, 单笔上限, 单笔限额",
    read.amountLimit,
    "accepts",
    "amount",
    "max",
  ),
  kind("daily cap, daily limit, 日限额, 单日限额, 每日限额", read.amountLimit, "caps", 0, "amount"),
  kind("daily count, 日限笔数, 单日笔数, 每日笔数", read.count, "caps", 1, "count"),
  kind("monthly cap, monthly limit, 月限额, 单月限额, 每月限额", read.amountLimit, "caps", 2, "amount"),
  kind("monthly count, 月限笔数, 单月笔数, 每月笔数", read.count, "caps", 3, "count"),
  kind("hourly cap, hourly limit, 小时限额, 每小时限额", read.amountLimit, "caps", 4, "amount"),
  kind("hourly count, 小时限笔数, 每小时笔数", read.count, "caps", 5, "count"),
  kind("rate limit, 频率限制, 限流", read.rateLimit, "rateLimit"),
  kind("hours, opening hours, 营业时间, 开放时间, 服务时间", read.hours, "hours"),
  kind("maintenance from, maintenance start, 维护开始, 维护开始时间", read.instant, "maintenance", "from"),
  kind("maintenance to, maintenance end, 维护结束, 维护结束时间", read.instant, "maintenance", "to"),
  kind("min share, 最小占比, 最低占比", read.percent, "share", "min"),
  kind("max share, 最大占比, 最高占比", read.percent, "share", "max"),
  kind("health check, health check url, 健康检查, 健康检查地址", read.text, "healthCheck", "url"),
  kind("fallback, 兜底, 兜底渠道, 是否兜底", read.yesOrNo, "table", "fallback"),
  kind("timezone, 时区", read.text, "table", "timezone"),
  kind("strategy, 策略", read.text, "table", "strategy"),
];

/** The period of the cap in each slot above. */
export const periodOfSlot = ["day", "day", "month", "month", "hour", "hour"];

const byName = new Map(
  kinds.flatMap((column) =>
    column.headers.split(", ").map((header) => [readHeader(header).name, { column, header }]),
  ),
);

export function columnNamed(name: string): ColumnKind | undefined {
  return byName.get(name)?.column;
}

/** The known header of which an unknown one may be a misspelling. */
export function nearestHeader(name: string): string | undefined {
  return byName.get(nearest(name, byName.keys()) ?? "")?.header;
}

/** The column that holds what is at this path of a channel, or the first that holds a part of it. */
export function columnAt(path: readonly PropertyKey[], among: ColumnKind[]): ColumnKind | undefined {
  const matches = (column: ColumnKind): boolean =>
    path.length > 0 && column.path.every((step, depth) => depth >= path.length || step === path[depth]);
  return among.find(matches) ?? kinds.find(matches);
}

export function englishHeader({ headers }: ColumnKind): string {
  return headers.split(",")[0]!;
}
