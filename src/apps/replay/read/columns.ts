import { invalid, type Problem } from "../../../errors.js";
import { readHeader } from "../../../table/files/headers.js";
import type { Row } from "../../../table/files/rows.js";
import { quote, suggestion } from "../../../table/wording.js";
import { type Bill, billWith } from "./bills.js";

/** The headers of each column, as `readHeader` spells them. Where a log has several, the earliest here wins. */
const headersByRole = {
  time:
    "attemptedat createdat createdatutc createdutc created createtime createdtime 创建时间 下单时间 time createddate timestamp tmsp datetime ts " +
    "transactiontime paymenttime 交易时间 时间 支付时间 date transactiondate 交易日期 日期",
  date: "createddate date transactiondate paymentdate 交易日期 日期 支付日期",
  zone: "timezone tz 时区",
  channel:
    "channelid channel paymentchannel 渠道id 渠道编号 通道id 渠道 支付渠道 通道 支付通道 " +
    "channelname 渠道名称 通道名称 psp gateway processor acquirer connector provider",
  outcome:
    "outcome success succeeded successful issuccess 是否成功 成功 result 结果 支付结果 交易结果 " +
    "paymentstatus status state 支付状态 交易状态 状态 订单状态",
  type: "type transactiontype 业务类型 交易类型 类型",
  payment:
    "paymentid payment orderid order orderno ordernumber outtradeno merchantreference 订单号 商户订单号 商家订单号 订单编号 订单id",
  amount: "amount totalamount amountminor amountcents totalfee 金额 订单金额 交易金额 支付金额",
  currency: "currency currencycode 币种 货币 货币种类",
  method: "method paymentmethod 支付方式 付款方式 card cardbrand brand scheme 卡组织",
  country: "country countrycode 国家 国家地区 地区",
  latency: "latencyms durationms elapsedms latency responsetime 耗时 响应时间 延迟",
  paid: "paidat paidtime paytime successtime gmtpayment paymenttime 支付完成时间 付款时间 成功时间 支付时间",
  chance: "chance propensity",
  // Other logs use these two words for other things.
  merchant: "",
  attributes: "",
};

export type Role = keyof typeof headersByRole;
export const roles = Object.keys(headersByRole) as Role[];
const requiredRoles = ["time", "channel", "outcome"] as const;

/** Headers that the user has named. */
export type NamedColumns = Partial<Record<Role, string>> & { segments?: string[] };

export interface ColumnOptions {
  columns?: NamedColumns;
  /** The one channel that the whole file is of. */
  channel?: string;
}

export interface Column {
  index: number;
  /** As the file has it. */
  title: string;
  name: string;
  unit?: string;
}

export interface Columns extends Partial<Record<Role, Column>> {
  time: Column;
  outcome: Column;
  segments: Column[];
  bill: Bill | undefined;
}

export const headerHint =
  "name a time, a channel and an outcome; point to other headers with --time-column, --channel-column and --outcome-column";

/** Two of the three are enough, so that the one that is missing can be named. */
export function isHeader(texts: string[], { columns: named = {} }: ColumnOptions): boolean {
  const all = columnsOf(texts);
  if (billOf(all)) return true;
  return requiredRoles.filter((role) => byTitle(all, named[role]) ?? byRole(all, role)).length >= 2;
}

export function findColumns(
  header: Row,
  { columns: named = {}, channel }: ColumnOptions,
  file: string,
): Columns {
  const all = columnsOf(header.cells.map(({ text }) => text));
  const bill = billOf(all);
  const titles = all.map(({ title }) => title).filter(Boolean);
  const problems: Problem[] = [];
  const complain = (message: string): undefined => void problems.push({ file, row: header.number, message });
  const titled = (title: string): Column | undefined =>
    byTitle(all, title) ?? complain(`has no column ${quote(title)}${suggestion(title, titles)}`);

  const found: Partial<Record<Role, Column>> = {};
  for (const role of roles) {
    const title = named[role];
    if (title !== undefined) found[role] = titled(title);
  }
  for (const role of roles) {
    if (named[role] !== undefined || (role === "channel" && channel !== undefined)) continue;
    const free = all.filter((column) => !Object.values(found).includes(column));
    found[role] = byRole(free, role, bill);
    if (!found[role] && requiredRoles.some((required) => required === role))
      complain(`has no ${role} column: ${adviceFor(role, titles, bill)}`);
  }
  // Next to a full timestamp, a time zone column may well be the payer's zone and not the timestamp's.
  if (!found.date && named.zone === undefined) found.zone = undefined;
  const segments = (named.segments ?? []).flatMap((title) => titled(title) ?? []);
  for (const column of [...Object.values(found), ...segments]) {
    if (column && all.some((other) => other !== column && other.title === column.title))
      complain(`has two columns ${quote(column.title)}: rename one`);
  }
  if (problems.length > 0) throw invalid("invalid_input", problems);
  return { ...found, segments, bill } as Columns;
}

function adviceFor(role: Role, titles: string[], bill: Bill | undefined): string {
  const byColumn = `name one of ${titles.map(quote).join(", ")} with --${role}-column`;
  if (role !== "channel") return byColumn;
  return bill
    ? `it is ${bill.name}, so name its one channel with --channel NAME`
    : `${byColumn}, or the file's one channel with --channel NAME`;
}

function billOf(columns: Column[]): Bill | undefined {
  return billWith(columns.map(({ name }) => name));
}

function columnsOf(titles: string[]): Column[] {
  return titles.map((title, index) => ({ index, title, ...readHeader(title) }));
}

function byTitle(columns: Column[], title: string | undefined): Column | undefined {
  if (title === undefined) return undefined;
  const { name } = readHeader(title);
  return columns.find((column) => column.title === title) ?? columns.find((column) => column.name === name);
}

function byRole(columns: Column[], role: Role, bill?: Bill): Column | undefined {
  // A Stripe column such as "channel (metadata)" holds the shop's own data, whose meaning is unknown.
  return (bill?.columns?.[role] ?? headersByRole[role])
    .split(" ")
    .filter(Boolean)
    .flatMap((name) => columns.filter((column) => column.name === name && column.unit !== "METADATA"))[0];
}
