// Installs the npm packages, unless they are already as the lockfile has them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, stop } from "./run.js";

const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

function isInstalled([folder, { version, optional }]) {
  const manifest = join(folder, "package.json");
  return existsSync(join(root, manifest)) ? readJson(manifest).version === version : optional;
}

if (!Object.entries(readJson("package-lock.json").packages).every(isInstalled)) {
  console.error("Installing packages");
  // No package needs its install script, and ours would build twice.
  // A global install from git hands its settings down to this one.
  const flags = [
    "--no-save",
    "--global=false",
    "--prefix=.",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  ];
  if (!run("npm", ["install", ...flags])) stop("Could not install the packages: see npm's message above.");
}
