import type { ProviderCodes } from "../code-list.js";

/** A PaymentIntent's `status`, an error's `decline_code`, `code` and `type`, and the HTTP status. */
export const stripe: ProviderCodes = {
  read(body) {
    // The SDK's errors keep the API's own in `raw`.
    const refusal = body.raw ?? body.error;
    const object = refusal?.payment_intent ?? (body.object === "event" ? body.data?.object : body);
    const intent = object?.object === "payment_intent" ? object : undefined;
    const error = refusal ?? intent?.last_payment_error;
    return { status: intent?.status, subCode: error?.decline_code, code: error?.code, type: error?.type };
  },
  stateFields: ["status"],
  states: ["canceled"],
  stateAfterRefusal: "requires_payment_method",
  closed: ["canceled"],
  // Many bad requests, such as one in a currency that Stripe lacks, come with no code.
  onCreate: { "400": "rejected" },
  ambiguous: {
    // A declined PaymentIntent returns to this status too, and its `last_payment_error` then decides.
    requires_payment_method: { paidBy: [], otherwise: "pending" },
  },
  meanings: {
    success: ["succeeded"],
    payer_error: [
      "insufficient_funds",
      "incorrect_cvc",
      "invalid_cvc",
      "incorrect_number",
      "invalid_number",
      "invalid_expiry_month",
      "invalid_expiry_year",
      "expired_card",
      "incorrect_zip",
      "incorrect_pin",
      "payment_intent_authentication_failure",
      "payment_intent_payment_attempt_expired",
      "canceled",
    ],
    declined: [
      "generic_decline",
      "do_not_honor",
      "fraudulent",
      "lost_card",
      "stolen_card",
      "pickup_card",
      "restricted_card",
      "merchant_blacklist",
      "card_velocity_exceeded",
      "transaction_not_allowed",
      "card_not_supported",
      "currency_not_supported",
      "issuer_not_available",
      "try_again_later",
      "authentication_required",
      "card_declined",
      "card_error",
    ],
    failed: [
      "api_key_expired",
      "platform_api_key_expired",
      "secret_key_required",
      "account_invalid",
      "testmode_charges_only",
      "livemode_mismatch",
      "payment_method_unactivated",
      "401",
      "403",
    ],
    rejected: [
      "amount_too_large",
      "amount_too_small",
      "invalid_charge_amount",
      "email_invalid",
      "url_invalid",
      "parameter_missing",
      "parameter_unknown",
      "parameters_exclusive",
      "parameter_invalid_empty",
      "parameter_invalid_integer",
      "parameter_invalid_string_blank",
      "parameter_invalid_string_empty",
    ],
    transient: [
      "rate_limit", // but not a bare 429, which also carries lock_timeout
    ],
    pending: [
      "processing",
      "requires_action",
      "requires_confirmation",
      "requires_capture",
      // Paid or duplicate.
      "payment_intent_unexpected_state",
      "charge_already_captured",
      "duplicate_transaction",
      "idempotency_key_in_use",
      "idempotency_error",
    ],
    unknown: ["429", "api_error", "processing_error", "lock_timeout", "payment_method_provider_timeout"],
  },
};
