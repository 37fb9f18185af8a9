import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { diskStore } from "../../src/disk/index.js";
import { storeContract } from "./contract.js";

const root = mkdtempSync(join(tmpdir(), "paydraw-disk-"));
afterAll(() => rmSync(root, { recursive: true }));

storeContract("disk", () => diskStore(join(root, "contract")));
