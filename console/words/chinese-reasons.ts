/** Phrases of the router's reasons, replaced in this order. A phrase that is not here stays in English. */
const phrases: [english: RegExp, chinese: string][] = [
  [/^ejected \((.*)\), so only a last resort$/, "已熔断（$1），仅在别无可选时使用"],
  [/(\d+) faults in a row/, "连续 $1 次故障"],
  [/its health check fails/, "健康检查未通过"],
  [/^in maintenance until (.*)/, "维护至 $1"],
  [/^in maintenance$/, "维护中"],
  [/^disabled$/, "已停用"],
  [/^outside its hours, (.*)/, "不在营业时间（$1）内"],
  [/^has reached its (.*)/, "已达$1"],
  [/^has too little left of its (.*)/, "$1余额不足"],
  [/daily cap on count/, "每日笔数限额"],
  [/monthly cap on count/, "每月笔数限额"],
  [/daily cap on ([A-Z]{3})/, "日限额（$1）"],
  [/monthly cap on ([A-Z]{3})/, "月限额（$1）"],
  [/^has no cap in this payment's currency$/, "未设置该币种的限额"],
  [/^does not accept this payment's method$/, "不受理该支付方式"],
  [/^does not accept this payment's currency$/, "不受理该币种"],
  [/^does not accept this payment's country$/, "不受理该国家或地区"],
  [/^does not accept this payment's amount$/, "不受理该金额"],
  [/^does not accept this payment's (.*)/, "属性 $1 不在受理范围内"],
  [/^has weight 0$/, "权重为 0"],
  [/^not used by (.*)/, "规则“$1”未使用此渠道"],
  [/^the fallback$/, "兜底渠道"],
  [/^recovery$/, "恢复进度"],
  [/^from the fee$/, "由费率推算"],
  [/^from (.*)/, "来自规则“$1”"],
];

export function chineseReason(reason: string): string {
  return phrases.reduce((text, [english, chinese]) => text.replace(english, chinese), reason);
}
