import { plainText } from "./text.js";
import { quote, refuse } from "./wording.js";

/** Minutes after midnight. A span with `to <= from` crosses midnight. */
export interface Span {
  from: number;
  to: number;
}

const minutesPerDay = 24 * 60;
const spanPattern = /^(\d{1,2}):(\d\d)(?::00)? ?(?:[-–—~〜至]|to) ?(\d{1,2}):(\d\d)(?::00)?$/;

/** "08:00-02:00", or several such spans with commas between them. */
export function parseHours(text: string): Span[] {
  return plainText(text)
    .split(/[,;、]/)
    .map((span) => {
      const match = spanPattern.exec(span.trim());
      if (!match)
        refuse(
          `${quote(text)} is not hours such as "08:00-22:00" or "09:00-12:00, 13:00-17:00"`,
          "bad_format",
          { text, example: "09:00-12:00, 13:00-17:00" },
        );
      return { from: minutes(match[1]!, match[2]!) % minutesPerDay, to: minutes(match[3]!, match[4]!) };
    });
}

/** The one spelling that a checked table uses. */
export function tidyHours(text: string): string {
  return parseHours(text)
    .map(({ from, to }) => `${clockTime(from)}-${clockTime(to)}`)
    .join(", ");
}

function minutes(hour: string, minute: string): number {
  const total = Number(hour) * 60 + Number(minute);
  if (Number(minute) > 59 || total > minutesPerDay)
    refuse(`${hour}:${minute} is not a time of day`, "bad_format", {
      text: `${hour}:${minute}`,
      example: "23:59",
    });
  return total;
}

function clockTime(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}
