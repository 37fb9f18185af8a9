// Models of other routers' ways to choose. Each is made from the table's weights and a random source. It has
// `choose(worth)`, where `worth` is what a success earns on each channel, or 0 on one that is ejected,
// and `learn(channel, success)`, where `success` is 1 or 0.

import { normal } from "../../dist/apps/simulate/seeded.js";
import { weightedAt } from "../../dist/routing/draw/linear.js";

/** The place of the highest score. A tie goes to the earlier channel, which is the operator's favourite. */
function best(count, score) {
  let [place, top] = [0, score(0)];
  for (let channel = 1; channel < count; channel++) {
    const value = score(channel);
    if (value > top) [place, top] = [channel, value];
  }
  return place;
}

/** The last outcomes, as 1 and 0. */
class Window {
  items = [];
  sum = 0;

  constructor(size) {
    this.size = size;
  }

  add(value) {
    this.sum += value;
    if (this.items.push(value) > this.size) this.sum -= this.items.shift();
  }

  /** Fills the window with failures evenly spread among successes. */
  fill(rate) {
    for (let at = 0; at < this.size; at++) this.add(Math.ceil((at + 1) * rate) - Math.ceil(at * rate));
    return this;
  }
}

export function fixedWeights(weights, random) {
  const channels = weights.map((weight, place) => ({ weight, place }));
  return {
    choose: (worth) =>
      weightedAt(
        channels.filter(({ place }) => worth[place] !== 0),
        ({ weight }) => weight,
        random(),
      ).place,
    learn() {},
  };
}

/** The best rate over the last 125 outcomes, with 5% for the others. `reset` lifts those 3σ behind. */
export const decisionEngine =
  (reset) =>
  ({ length: count }, random) => {
    const windows = Array.from({ length: count }, () => new Window(125).fill(1));
    return {
      choose(worth) {
        const leader = best(count, (channel) => windows[channel].sum * worth[channel]);
        if (reset) {
          const top = Math.max(...windows.map(({ sum }) => sum)) / 125;
          const line = top - 3 * Math.sqrt(Math.max(top * (1 - top), 0.09) / 125);
          for (const window of windows) if (window.sum < line * 125) window.fill(line);
        }
        return random() < 0.05 ? (leader + 1 + Math.floor(random() * (count - 1))) % count : leader;
      },
      learn: (channel, success) => windows[channel].add(success),
    };
  };

/** Sliding-window UCB as Garivier and Moulines give it: one window of the last 200 outcomes. */
export function sharedWindowUcb({ length: count }, random) {
  const recent = [];
  const [tried, won] = [new Array(count).fill(0), new Array(count).fill(0)];
  const score = (channel) =>
    tried[channel] === 0
      ? 9 + random()
      : won[channel] / tried[channel] + 0.2 * Math.sqrt(Math.log(200) / tried[channel]);
  return {
    choose: (worth) => best(count, (channel) => score(channel) * worth[channel]),
    learn(channel, success) {
      tried[channel]++;
      won[channel] += success;
      if (recent.push([channel, success]) <= 200) return;
      const [oldest, succeeded] = recent.shift();
      tried[oldest]--;
      won[oldest] -= succeeded;
    },
  };
}

/** The other reading of that method: each channel's own last 200 outcomes. */
export function ownWindowUcb({ length: count }, random) {
  const windows = Array.from({ length: count }, () => new Window(200));
  const score = (channel) => {
    const { items, sum } = windows[channel];
    return items.length === 0
      ? 9 + random()
      : sum / items.length + 0.2 * Math.sqrt(Math.log(200) / items.length);
  };
  return {
    choose: (worth) => best(count, (channel) => score(channel) * worth[channel]),
    learn: (channel, success) => windows[channel].add(success),
  };
}

/** A draw from the gamma distribution of a shape of 1 or more, by Marsaglia and Tsang's method. */
function gamma(shape, random) {
  const d = shape - 1 / 3;
  for (;;) {
    const x = normal(random);
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(random()) < (x * x) / 2 + d * (1 - v + Math.log(v))) return d * v;
  }
}

/** Discounted Thompson sampling, as Raj and Kalyani give it. Evidence fades over `memory` outcomes. */
export const discountedThompson = (memory) => (weights, random) => {
  const arms = weights.map(() => ({ won: 0, lost: 0 }));
  const sample = ({ won, lost }) => {
    const part = gamma(1 + won, random);
    return part / (part + gamma(1 + lost, random));
  };
  return {
    choose: (worth) => best(arms.length, (channel) => sample(arms[channel]) * worth[channel]),
    learn(channel, success) {
      for (const arm of arms) {
        arm.won *= 1 - 1 / memory;
        arm.lost *= 1 - 1 / memory;
      }
      arms[channel].won += success;
      arms[channel].lost += 1 - success;
    },
  };
};
