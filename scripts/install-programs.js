// Installs the programs that the tests start, with this system's package manager.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run, stop } from "./run.js";
import { toolsFolder, unpackPromtool } from "./unpack-promtool.js";

/** By command: the package that has it, where that is not of the same name. */
const programs = {
  "redis-server": { dnf: "redis", apk: "redis", pacman: "valkey", brew: "redis" },
  chromium: {},
  python3: { pacman: "python" },
  curl: {},
  openssl: {},
  promtool: { dnf: "golang-github-prometheus", apk: "prometheus", pacman: "prometheus", brew: "prometheus" },
};

const managers = {
  "apt-get": [["update"], ["install", "--yes", "--no-install-recommends"]],
  dnf: [["install", "--assumeyes"]],
  apk: [["add"]],
  pacman: [["--sync", "--needed", "--noconfirm"]],
  brew: [["install"]],
};

const onPath = (command) =>
  [...process.env.PATH.split(delimiter), toolsFolder].some((folder) => existsSync(join(folder, command)));
const findMissing = () => Object.keys(programs).filter((name) => !onPath(name));

function install(manager, packages) {
  const steps = managers[manager];
  const needsSudo = manager !== "brew" && process.getuid() !== 0;
  // Without a terminal, sudo must fail where it would ask for a password.
  const prefix = needsSudo ? ["sudo", ...(process.stdin.isTTY ? [] : ["-n"])] : [];
  console.error(`Installing ${missing.join(", ")} with ${manager}, for the tests`);
  for (const step of steps) {
    const [program, ...args] = [...prefix, manager, ...step, ...(step === steps.at(-1) ? packages : [])];
    run(program, args, { DEBIAN_FRONTEND: "noninteractive" });
  }
}

const missing = findMissing();
const manager = Object.keys(managers).find(onPath);
if (missing.length > 0 && manager) {
  const unpacked = manager === "apt-get" ? "promtool" : undefined;
  install(
    manager,
    missing.filter((name) => name !== unpacked).map((name) => programs[name][manager] ?? name),
  );
  if (missing.includes(unpacked)) unpackPromtool();
}

const left = findMissing();
if (left.length > 0) {
  const cause = manager ? `${manager} could not install` : "no package manager was found to install";
  stop(`The tests need ${left.join(", ")} on PATH, and ${cause} ${left.length > 1 ? "them" : "it"}.`);
}
