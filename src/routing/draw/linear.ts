/** Draws an item by weight, given a random `point` from 0 to 1. For one draw, a walk costs less than an alias table. */
export function weightedAt<Item>(
  items: Item[],
  weightOf: (item: Item, place: number) => number,
  point: number,
): Item {
  let left = point * items.reduce((sum, item, place) => sum + weightOf(item, place), 0);
  for (let place = 0; place < items.length - 1; place++) {
    left -= weightOf(items[place]!, place);
    if (left < 0) return items[place]!;
  }
  return items.at(-1)!;
}
