// The docs are tried as a user has them: from the packed file, in a new project that has installed nothing else.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { errorCodes } from "../../src/errors.js";
import { createRouter } from "../../src/index.js";
import { commandIn, folderWith, root } from "../support/command.js";
import { installPacked, linkInto, succeed } from "../support/packed.js";
import { freePort, startRedis } from "../support/redis-server.js";
import { startPostgres } from "../support/sql-servers.js";

/** A reader follows these from top to bottom in one folder. On the other pages, each sample stands alone. */
const tutorials = ["README.md", "README.zh-CN.md", "docs/guide.md"];
const docs = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const references = docs.filter((page) => !tutorials.includes(page));
const read = (page) => readFileSync(join(root, page), "utf8");

const scratch = mkdtempSync(join(tmpdir(), "paydraw-docs-"));
let installed: string;
beforeAll(async () => {
  installed = await installPacked(scratch);
  // paydraw looks for its optional driver beside itself. The page that needs it says to install it.
  linkInto(scratch, "pg");
});
afterAll(() => rmSync(scratch, { recursive: true }));

/** Blocks of `text` hold output or shapes with blanks in them, and `sql` runs in test/store/sql.test.ts. */
function samplesOf(page) {
  const text = read(page);
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .map((match) => ({ kind: match[1], code: match[2], line: text.slice(0, match.index).split("\n").length }))
    .filter(({ kind }) => kind !== "text" && kind !== "sql");
}

/** The command that runs each kind of sample. Its last word is the file to save the sample in. */
const commands = {
  js: () => [process.execPath, "sample.mjs"],
  sh: () => ["bash", "-euo", "pipefail", "sample.sh"],
  yaml: (code) => ["node_modules/.bin/paydraw", /^table:/m.test(code) ? "simulate" : "check", "sample.yaml"],
};

/** A new project. `run` gives a sample's output, and starts a Redis for the first sample that names one. */
function newProject() {
  const folder = folderWith({ "package.json": "{}" });
  linkInto(folder, "paydraw", installed);
  linkInto(folder, ".bin/paydraw", join(scratch, "node_modules/.bin/paydraw"));
  let redis: Awaited<ReturnType<typeof startRedis>> | undefined;
  onTestFinished(() => redis?.stop());

  async function run({ kind, code }) {
    expect(Object.keys(commands)).toContain(kind);
    // The checkout's copy of a package stands in for the registry's.
    const [, wanted] = /^npm install (\S+)\n$/.exec(code) ?? [];
    if (wanted) return linkInto(folder, wanted);
    if (/\b6379\b/.test(code)) redis ??= await startRedis();
    const postgres = /postgres:\/\/\w/.test(code) ? await startPostgres() : undefined;
    onTestFinished(() => postgres?.stop());
    const [program, ...args] = commands[kind](code);
    const local = code
      .replace(/\b6379\b/g, redis?.port)
      .replace(/\b8402\b/g, await freePort())
      .replace(/postgres:\/\/\w[^\s"]+/g, postgres?.url);
    writeFileSync(join(folder, args.at(-1)), local);
    return (await succeed(program, args, folder, { npm_config_offline: "true" })).stdout;
  }

  async function follow(page) {
    let output = "";
    for (const sample of samplesOf(page)) output += (await run(sample)) ?? "";
    return output;
  }
  return { folder, run, follow };
}

test.each(["README.md", "README.zh-CN.md"])(
  "%s runs as pasted, and ejects the blocked account alone",
  async (page) => {
    expect(samplesOf(page)[0].code).not.toMatch(/redis|loadTable/);
    const output = await newProject().follow(page);
    const ejections = [...output.matchAll(/^At (\d+) s, (\S+) is ejected/gm)];
    expect(ejections.map(([, , channel]) => channel)).toEqual(["alipay-1"]);
    expect(Number(ejections[0][1])).toBeGreaterThan(300);
    expect(output).toMatch(/alipay-1 +active +3 +75\.00%/);
  },
  180_000,
);

test("the two READMEs have the same samples and links", () => {
  const [english, chinese] = ["README.md", "README.zh-CN.md"].map((page) => ({
    code: samplesOf(page).map(({ code }) => code.replace(/(^| +)(\/\/|#) .*/gm, "")),
    links: new Set(linksOf(page).filter((link) => !link.startsWith("README"))),
  }));
  expect(chinese).toEqual(english);
});

test("the guide runs as pasted, from its first step to its last", async () => {
  const output = await newProject().follow("docs/guide.md");
  expect(output).toMatch(/^Ask alipay-\d for a QR code.*\ntrue\ndone$/m);
  expect(output.match(/^Ship /gm)).toHaveLength(1);
  expect(output).toContain("200 success");
  expect(output).toMatch(/"channel":"wechat-\d".*\n\{"action":"done"/);
}, 180_000);

const standalone = references.flatMap((page) => samplesOf(page).map((sample) => ({ page, ...sample })));
test.each(standalone)("the $kind sample in $page at line $line runs", async (sample) => {
  const { folder, run } = newProject();
  for (const name of ["alipay-sdk", "fastify", "ioredis"]) linkInto(folder, name);

  if (sample.code.includes("channels.yaml")) await commandIn(folder).paydraw("init");
  await run(sample);
});

function linksOf(page) {
  return [...read(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
}

test.each([...tutorials, ...references, "CONTRIBUTING.md", "CHANGELOG.md"])(
  "the links of %s lead somewhere in the installed package",
  (page) => {
    const slug = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .trim()
        .replaceAll(" ", "-");
    const isBroken = (link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(installed, target))) return true;
      return (
        anchor !== undefined &&
        !read(target)
          .match(/^#+ .*/gm)
          .map(slug)
          .includes(anchor)
      );
    };
    expect(existsSync(join(installed, page))).toBe(true);
    expect(linksOf(page).filter(isBroken)).toEqual([]);
  },
);

test("every sample and example that routes a payment gives its createdAt", () => {
  const examples = readdirSync(join(root, "examples"), { recursive: true })
    .filter((file) => /\.(js|py|sh)$/.test(file))
    .map((file) => ({ place: file, code: read(`examples/${file}`) }));
  const samples = [...tutorials, ...references].flatMap((page) =>
    samplesOf(page).map(({ code, line }) => ({ place: `${page}:${line}`, code })),
  );
  const routing = [...examples, ...samples].filter(({ code }) =>
    /\.(route|execute|start)\(|\/v1\/route|\("route"|post route/.test(code),
  );
  expect(routing.length).toBeGreaterThan(5);
  expect(routing.filter(({ code }) => !code.includes("createdAt")).map(({ place }) => place)).toEqual([]);
});

test("the example table draws 50%, 37.5%, 0 and 12.5%, and keeps each payer with their wallet", async () => {
  const { json } = commandIn(root);
  const { channels } = await json("draw", "examples/channels.yaml", "-n", "10");
  expect(channels.map(({ target }) => target)).toEqual([0.5, 0.375, 0, 0.125]);
  const explained = await json("explain", "examples/channels.yaml", "--method", "wechat");
  expect(explained.channels.filter(({ share }) => share > 0)).toMatchObject([{ id: "102", share: 1 }]);
});

test("the library's page names every error code and metric", async () => {
  const router = await createRouter({ table: { channels: [{ id: "a" }] } });
  const metrics = [...(await router.metrics()).matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
  await router.close();
  expect(metrics).toContain("payment_channel_weight");
  expect(
    [...errorCodes, ...metrics].filter((name) => !read("docs/library.md").includes(`\`${name}`)),
  ).toEqual([]);
});
