const callers = ["simulate", "replay", "server", "cli"];

/** The folders of src/, as docs/architecture.md lists them. Each imports only types from those after it. */
const folders = [
  ...["testing", "table", "files", "payment", "classify", "draw", "metrics", "store", "eligibility", "fleet"],
  ...["measurement", "strategy", "redis", "disk", "caps", "health", "choice", "tracking", "router"],
  ...callers,
];

const within = (names) => `^src/(${names.join("|")})/`;
const rootEntry = "^src/index\\.ts$";
const rule = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    ...folders
      .slice(0, -1)
      .map((folder, index) =>
        rule("imports-go-one-way", { path: within([folder]) }, { path: within(folders.slice(index + 1)) }),
      ),
    rule("every-folder-is-listed", { path: "^src/[^/]+/", pathNot: within(folders) }, {}),
    rule("only-callers-import-the-root", { path: "^src/", pathNot: within(callers) }, { path: rootEntry }),
    rule(
      "root-loads-no-store-or-caller",
      { path: rootEntry },
      { path: within(["redis", "disk", ...callers]), reachable: true },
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
