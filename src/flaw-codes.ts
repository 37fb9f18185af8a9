/** The kinds of thing that can be wrong with a table or its file, each with the values that go with it. */
export type FlawCode =
  | "missing"
  | "wrong_shape"
  | "unknown_key" // text
  | "bad_format" // text, example
  | "not_a_number" // text
  | "not_one_of" // text, choices
  | "negative" // text
  | "zero"
  | "out_of_range" // min, max
  | "too_large" // text
  | "too_long" // limit
  | "too_many" // limit
  | "duplicate" // text
  | "invisible_character" // text
  | "bad_url"
  | "unknown_currency" // text
  | "needs_currency" // text
  | "too_many_decimals" // text, currency, digits
  | "mixed_currencies"
  | "needs_percent_sign" // text
  | "min_above_max" // min, max
  | "needs_timezone"
  | "reversed_timezone" // text
  | "no_such_date" // text
  | "one_offset"
  | "ends_too_soon"
  | "duplicate_cap"
  | "duplicate_range"
  | "tiers_out_of_order"
  | "shares_over_100"
  | "needs_weight"
  | "needs_fee"
  | "needs_merchant"
  | "others_have_none"
  | "no_merchants"
  | "merchants_switched"
  | "no_channels"
  | "unknown_channel" // text
  | "channel_in_use" // text
  | "unreadable"
  | "unknown_format"
  | "file_too_large" // mebibytes
  | "wrong_encoding" // encoding
  | "bad_yaml"
  | "bad_workbook"
  | "no_header"
  | "unknown_column"
  | "unknown_unit" // text
  | "open_quote"
  | "extra_cell"
  | "not_a_channel" // text
  | "rows_disagree" // row
  | "no_value"
  | "scaled_cell" // text
  | "ambiguous_number" // text
  | "mangled_id" // text
  | "more_problems"; // count
