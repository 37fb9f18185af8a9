import type { Cancel, Clock } from "../clock.js";

export interface ManualClock extends Clock {
  /** Moves time on, running each timer that falls due, in order and at its own time. */
  advance(ms: number): Promise<void>;
}

interface Timer {
  at: number;
  task: () => unknown;
}

export function manualClock(startMs = 0): ManualClock {
  let now = startMs;
  /** Latest first, so that the next one is cheap to take. */
  const timers: Timer[] = [];

  return {
    now: () => now,

    after(ms: number, task: () => unknown): Cancel {
      const timer = { at: now + Math.max(0, ms), task };
      timers.splice(timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
      return () => {
        const index = timers.lastIndexOf(timer);
        if (index >= 0) timers.splice(index, 1);
      };
    },

    async advance(ms: number): Promise<void> {
      const end = now + ms;
      while (timers.length > 0 && timers[timers.length - 1]!.at <= end) {
        const timer = timers.pop()!;
        now = Math.max(now, timer.at);
        await timer.task();
      }
      now = Math.max(now, end);
    },
  };
}
