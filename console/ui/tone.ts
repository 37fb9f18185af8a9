/** Each is a class that sets a colour; words always say the same thing beside it. */
export type Tone = "good" | "warn" | "bad" | "info" | "plain";
