import type { VNode } from "preact";

export function ColumnHeads({ labels }: { labels: string[] }): VNode {
  return (
    <thead>
      <tr>
        {labels.map((label) => (
          <th key={label} scope="col">
            {label}
          </th>
        ))}
      </tr>
    </thead>
  );
}
