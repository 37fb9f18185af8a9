/** One for each line, legible on both themes. The chart has no more lines than this. */
export const lineColours = [
  "#4a78ee",
  "#14a38b",
  "#e08a1e",
  "#a66ce0",
  "#e0628f",
  "#2aa9d2",
  "#8fa32b",
  "#a9805f",
];

export const axisColour = "#7b8596";
export const gridColour = "#7b859626";
