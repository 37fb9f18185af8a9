/** Phrases of the router's reasons, replaced in this order. A phrase that is not here stays in English. */
const phrases: [english: RegExp, chinese: string][] = [
  [/^ejected \((.*)\), so only a last resort$/, "已熔断（$1），仅在别无可选时使用"],
  [/(\d+) faults in a row/, "连续 $1 次故障"],
  [
    /(\d+) of its last (\d+) orders paid, where (\d+) were expected/,
    "最近 $2 笔订单仅 $1 笔支付，预期为 $3 笔",
  ],
  [/its health check fails/, "健康检查未通过"],
  [/^in maintenance until (.*)/, "维护至 $1"],
  [/^in maintenance$/, "维护中"],
  [/^disabled$/, "已停用"],
  [/^outside its hours, (.*)/, "不在营业时间（$1）内"],
  [/^has reached its (.*)/, "已达$1"],
  [/^has too little left of its (.*)/, "$1余额不足"],
  [/rate limit of (\d+) a second/, "每秒 $1 笔的频率上限"],
  [/rate limit of (\d+) a minute/, "每分钟 $1 笔的频率上限"],
  [/hourly cap on count/, "每小时笔数限额"],
  [/hourly cap on ([A-Z]{3})/, "每小时限额（$1）"],
  [/daily cap on count/, "每日笔数限额"],
  [/monthly cap on count/, "每月笔数限额"],
  [/daily cap on ([A-Z]{3})/, "日限额（$1）"],
  [/monthly cap on ([A-Z]{3})/, "月限额（$1）"],
  [/^has a cap on amount, so needs the payment's amount$/, "设有金额限额，支付必须带金额"],
  [/^has no cap in this payment's currency$/, "未设置该币种的限额"],
  [/^does not accept this payment's method$/, "不受理该支付方式"],
  [/^does not accept this payment's currency$/, "不受理该币种"],
  [/^does not accept this payment's country$/, "不受理该国家或地区"],
  [/^does not accept this payment's amount$/, "不受理该金额"],
  [/^does not accept this payment's (.*)/, "属性 $1 不在受理范围内"],
  [/^needs the payment's method$/, "支付必须带支付方式"],
  [/^needs the payment's currency$/, "支付必须带币种"],
  [/^needs the payment's country$/, "支付必须带国家或地区"],
  [/^needs the payment's amount$/, "支付必须带金额"],
  [/^needs the payment's (.*)/, "支付必须带属性 $1"],
  [/^no rule matches this payment$/, "没有规则匹配这笔支付"],
  [/^is another merchant's$/, "属于其他商户"],
  [/^not among the payment's channels$/, "不在这笔支付指定的渠道中"],
  [/^holdout$/, "对照组"],
  [/^the strategy has no say$/, "只按权重，不受策略影响"],
  [/^has weight 0$/, "权重为 0"],
  [/^not used by rule (\d+)$/, "规则 $1 未使用此渠道"],
  [/^not used by (.*)/, "规则“$1”未使用此渠道"],
  [/^the fallback$/, "兜底渠道"],
  [/^recovery$/, "恢复进度"],
  [/^success$/, "成功率"],
  [/^latency$/, "耗时"],
  [/^rebate$/, "返点"],
  [/^bounds$/, "占比上下限"],
  [/^floor$/, "保底"],
  [/^enough traffic to show that it has mended$/, "保留少量流量，以便发现其已恢复"],
  [/^value$/, "预期收益"],
  [/^(.*), squared$/, "$1 的平方"],
  [/^no latency reported$/, "尚未上报耗时"],
  [/^p95 (.*), fastest (.*)/, "P95 $1，最快的渠道 $2"],
  [/^the fee less (.*)/, "费率扣除 $1"],
  [/^(.*) success × (.*) kept of each amount: /, "成功率 $1 × 净收益率 $2："],
  [/among the best$/, "属于最优渠道"],
  [/tried in case it is better$/, "少量试探"],
  [/^paced to reach its next tier$/, "为达到下一返点档位而调配"],
  [/^from the fee$/, "由费率推算"],
  [/^from rule (\d+)$/, "来自规则 $1"],
  [/^from (.*)/, "来自规则“$1”"],
];

export function chineseReason(reason: string): string {
  return phrases.reduce((text, [english, chinese]) => text.replace(english, chinese), reason);
}

/** A kind of payment, such as "method card". An attribute's name is the shop's own, and stays. */
export function chineseFeature(feature: string): string {
  return feature
    .replace(/^amount (.*) to /, "金额为 $1 至 ")
    .replace(/^method /, "支付方式为 ")
    .replace(/^currency /, "币种为 ")
    .replace(/^country /, "国家或地区为 ");
}
