/**
 * The folders of src/, lowest first. One may import from the rows above its own, and so never from itself by
 * way of another. Imports of types alone do not count.
 */
const layers = [
  ["table", "store", "draw", "testing"],
  ["files", "payment", "fleet", "measurement", "classify"],
  ["eligibility", "health", "strategy", "metrics"],
  ["caps"],
  ["choice"],
  ["tracking"],
  ["router"],
  ["redis", "disk", "simulate"],
  ["replay", "server"],
  ["cli"],
];

const inSrc = (folders) => `^src/(${folders.join("|")})/`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    ...layers.map((row, index) =>
      rule(
        "imports-go-down",
        { path: inSrc(row) },
        { path: inSrc(layers.slice(index).flat()), pathNot: "^src/$1/" },
      ),
    ),
    rule("every-folder-has-a-layer", { path: "^src/[^/]+/", pathNot: inSrc(layers.flat()) }, {}),
    rule(
      "only-callers-import-the-root",
      { path: "^src/", pathNot: inSrc(layers.slice(-3).flat()) },
      { path: "^src/index\\.ts$" },
    ),
    rule(
      "root-loads-no-store-or-server",
      { path: "^src/index\\.ts$" },
      { path: inSrc(layers.slice(-3).flat()), reachable: true },
    ),
    rule(
      "src-stands-alone",
      { path: "^src/" },
      { pathNot: "^(src|node_modules)/", dependencyTypesNot: ["core"] },
    ),
    rule("src-needs-no-dev-package", { path: "^src/" }, { dependencyTypes: ["npm-dev", "npm-no-pkg"] }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default"],
    },
  },
};
