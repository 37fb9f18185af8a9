import { expect, test } from "vitest";
import { root, run } from "../support/command.js";

test("the QR checkout pays each of its orders once, and ends by itself", { timeout: 30_000 }, async () => {
  const { code, stdout, stderr } = await run(process.execPath, ["examples/qr-checkout/main.js"], root);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout.match(/(order-\d is|too soon|after the void).*/g)).toEqual([
    "order-1 is paid: wechat success",
    "order-2 is paid: alipay-main success",
    "too soon: payment_conflict",
    "after the void: retry",
    "order-3 is paid: alipay-main voided, then wechat success",
    "order-4 is paid: alipay-main failed, then alipay-spare success",
  ]);
  expect(stdout).toContain("alipay-main, query: WAIT_BUYER_PAY is pending");
});
