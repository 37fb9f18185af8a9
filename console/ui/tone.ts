/** Each is a CSS class that sets a colour. The text beside it always says the same in words. */
export type Tone = "good" | "warn" | "bad" | "info" | "plain";
