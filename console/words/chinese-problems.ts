import type { Problem } from "../../src/errors.js";
import type { FlawCode } from "../../src/flaw-codes.js";
import { limits } from "../../src/limits.js";

const sentences: Record<FlawCode, (values: NonNullable<Problem["values"]>) => string> = {
  missing: () => "不能为空",
  wrong_shape: () => "缺少内容或结构不对，请对照渠道表的格式检查",
  unknown_key: ({ text }) => `没有 ${text} 这个设置项，请检查拼写`,
  bad_format: ({ text, example }) => `无法识别 ${text}，请参照 ${example} 填写`,
  not_a_number: ({ text }) => `${text} 不是数字`,
  not_one_of: ({ text, choices }) => `${text} 无效，只能填 ${choices}`,
  negative: ({ text }) => `${text} 不能是负数`,
  zero: () => "不能为 0，不需要限制时请留空",
  out_of_range: ({ min, max }) => `应在 ${min} 到 ${max} 之间`,
  too_large: ({ text }) => `${text} 太大`,
  too_long: ({ limit }) => `不能超过 ${limit} 个字符`,
  too_many: ({ limit }) => `数量超过上限 ${limit}`,
  duplicate: ({ text }) => `${text} 重复出现`,
  invisible_character: ({ text }) => `${text} 中含有不可见字符`,
  bad_url: () => "请填写完整的 http 或 https 地址",
  unknown_currency: ({ text }) => `${text} 不是有效的币种代码，人民币请写 CNY`,
  needs_currency: ({ text }) => `${text} 需要注明币种代码，例如 100 CNY`,
  too_many_decimals: ({ text, currency, digits }) =>
    `${text} 的小数位太多，${currency} 只有 ${digits} 位小数`,
  mixed_currencies: () => "必须使用同一币种",
  needs_percent_sign: ({ text }) => `${text} 含义不明，请加上百分号`,
  min_above_max: ({ min, max }) => `下限 ${min} 大于上限 ${max}`,
  needs_timezone: () => "需要先设置渠道表的时区，例如 Asia/Shanghai",
  reversed_timezone: ({ text }) => `${text} 的正负号与通常的写法相反，请改用地名，例如 Asia/Shanghai`,
  no_such_date: ({ text }) => `${text} 这个日期不存在`,
  one_offset: () => "开始和结束时间要么都带时区偏移，要么都不带",
  ends_too_soon: () => "结束时间必须晚于开始时间",
  duplicate_cap: () => "同一周期的同一种限额只能有一个",
  duplicate_range: () => "同一币种只能有一个金额范围",
  tiers_out_of_order: () => "每一档的起点必须高于上一档",
  shares_over_100: () => "各渠道的最低占比之和超过了 100%",
  needs_weight: () => "权重要么所有渠道都填，要么都不填",
  needs_merchant: () => "请为所有渠道填写商户，或都不填写；所有商户共用的渠道填 *",
  others_have_none: () => "其他渠道都没有这一项，需要时请替换整张渠道表，为所有渠道一并填写",
  no_merchants: () => "没有任何渠道填写商户，规则不能按商户匹配",
  merchants_switched: () => "已有支付记录，不能再启用或停用商户，请改用新的渠道池",
  needs_fee: () => "未填权重时按费率推算，请为所有渠道填写费率或权重",
  no_channels: () => "至少需要一个渠道",
  unknown_channel: ({ text }) => `渠道表中没有渠道 ${text}`,
  channel_in_use: ({ text }) => `这里还在使用渠道 ${text}，请先修改`,
  unreadable: () => "无法读取这个文件",
  unknown_format: () => "无法识别文件格式，请保存为 .csv、.tsv、.xlsx、.yaml 或 .json",
  file_too_large: ({ mebibytes }) => `文件内容超过 ${mebibytes} MiB 的上限`,
  wrong_encoding: ({ encoding }) => `文件不是 ${encoding} 编码，请改选其他文本编码`,
  bad_yaml: () => "不是有效的 YAML 或 JSON，请检查缩进、冒号、括号和重复的键",
  bad_workbook: () => "无法读取工作簿，请用 Excel 打开，去掉密码后另存为 .xlsx",
  no_header: () => "找不到含“渠道ID”列的表头，例如：渠道ID,渠道名称,权重",
  unknown_column: () => "无法识别这一列，请检查表头；如需忽略，请在表头前加 #",
  unknown_unit: ({ text }) => `无法识别表头中的单位 ${text}`,
  open_quote: () => "有未闭合的引号",
  extra_cell: () => "单元格比表头多；内容含逗号时请用引号括起来",
  not_a_channel: ({ text }) => `${text} 像是合计或备注，不是渠道，请删除这一行`,
  rows_disagree: ({ row }) => `整张表只能有一个值，而第 ${row} 行填的是另一个`,
  no_value: () => "公式出错或尚未计算，请用 Excel 打开并保存，或直接填写数值",
  scaled_cell: ({ text }) => `显示的 ${text} 与实际数值不同，请把单元格改为普通数字格式`,
  ambiguous_number: ({ text }) => `${text} 含义不明，请去掉千位分隔符`,
  mangled_id: ({ text }) => `${text} 像是被表格软件改写过的编号，请把该列设为文本后重新输入`,
  more_problems: ({ count }) => `另有 ${count} 个问题`,
};

const atMost = (limit: number): string => `不能为空，也不能超过 ${limit} 个字符`;
const aTime = "应为 1970 年以后的有效时间，且开始不能晚于结束";

/** Only a table's problems have codes. Any other is worded as what its field must be. */
const requirements = new Map([
  ["id", atMost(limits.paymentIdLength)],
  ["paymentId", atMost(limits.paymentIdLength)],
  ["merchant", `应为一个商户的编号，不能是 *，也不能超过 ${limits.merchantIdLength} 个字符`],
  ["channel", atMost(limits.channelIdLength)],
  ["method", atMost(limits.paymentTextLength)],
  ["note", atMost(limits.paymentTextLength)],
  [
    "attributes",
    `最多 ${limits.paymentAttributes} 项，名称和值都不能超过 ${limits.paymentTextLength} 个字符`,
  ],
  ["from", aTime],
  ["to", aTime],
  ["after", "翻页位置无效，请重新查询"],
  ["x-paydraw-user", `只能有一行，且不能超过 ${limits.userNameLength} 个字符，请在偏好设置中修改`],
]);

export function chineseProblem({ code, values = {}, field = "" }: Problem): string {
  if (code) return sentences[code](values);
  return requirements.get(field.split(".")[0]!) ?? "内容无效，请检查后重试";
}
