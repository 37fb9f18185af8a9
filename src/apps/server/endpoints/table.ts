import type { FastifyReply } from "fastify";
import { z } from "zod";
import { checked } from "../../../errors.js";
import { limits } from "../../../limits.js";
import type { EditOptions, EditResult } from "../../../router/types.js";
import { readUpload } from "../../../table/files/load-table.js";
import {
  type ChannelInput,
  type ChannelPatch,
  channelPatchSchema,
  channelSchema,
  type TableInput,
  tableSchema,
} from "../../../table/schema.js";
import { type Call, type Endpoint, endpoint } from "../api/endpoint.js";
import { wholeText } from "../api/input.js";
import type { ProblemCode } from "../api/problems.js";
import { editResultSchema, historyEntrySchema, previewSchema } from "../api/responses.js";
import { named } from "../api/schemas.js";
import { entryWithoutUrls, tableWithoutUrls } from "../hidden-urls.js";
import { editHeaders, editOptions } from "./edit-headers.js";

const rollbackBody = named("Rollback", z.strictObject({ version: z.int() }));
const sheetQuery = {
  name: z
    .string("is needed: the file's name")
    .max(255)
    .describe("The file's name, whose ending tells its kind."),
  encoding: z.string().max(32).optional().describe("Such as gbk. Left out or empty: UTF-8."),
  keep: z.enum(["true", "false"]).optional().describe("Keeps the settings that the file leaves out."),
  version: wholeText.optional().describe("Of the table that the file is to replace. Default: the live one."),
};

export const tableEndpoints: Endpoint[] = [
  endpoint({
    name: "table",
    summary: "Get the table, with its version as the ETag",
    method: "GET",
    path: "/v1/table",
    role: "read",
    query: { version: wholeText.optional().describe("An earlier version.") },
    response: tableSchema,
    errors: ["unknown_version", "store_unavailable"],
    async handle({ router, service: { live }, caller, query: { version }, reply }): Promise<object> {
      if (version === undefined) {
        tag(reply.type("application/json; charset=utf-8"), live.version);
        return live.json(caller.role === "admin");
      }
      const table = await router.tableAt(version);
      tag(reply, version);
      return caller.role === "admin" ? table : tableWithoutUrls(table);
    },
  }),
  endpoint({
    name: "history",
    summary: "List the changes to the table, newest first",
    method: "GET",
    path: "/v1/history",
    role: "read",
    query: {
      before: wholeText.optional().describe("Only versions below this one: the last page's `next`."),
      limit: wholeText.optional().describe("100 by default, and fewer where they are very large."),
    },
    response: named("History", z.object({ history: z.array(historyEntrySchema), next: z.int().optional() })),
    errors: ["store_unavailable"],
    async handle({ router, caller, query: { before, limit = 100 } }): Promise<object> {
      const history = await router.history({ before, limit });
      const oldest = history.at(-1)?.version ?? 1;
      const hasMore = oldest > 1 && (await router.history({ before: oldest, limit: 1 })).length > 0;
      return {
        history: caller.role === "admin" ? history : history.map(entryWithoutUrls),
        next: hasMore ? oldest : undefined,
      };
    },
  }),
  endpoint({
    name: "apply",
    summary: "Replace the table",
    method: "PUT",
    path: "/v1/table",
    body: tableSchema,
    bodyLimit: limits.tableFileBytes,
    ...edit([], ({ router, body }, options) => router.apply(body as TableInput, options)),
  }),
  endpoint({
    name: "addChannel",
    summary: "Add a channel, or a list of them as one version",
    method: "POST",
    path: "/v1/channels",
    body: named("NewChannels", z.union([channelSchema, z.array(channelSchema).min(1)])),
    ...edit([], ({ router, body }, options) => router.addChannels(body as ChannelInput, options)),
  }),
  endpoint({
    name: "removeChannel",
    summary: "Remove a channel that no rule uses",
    method: "DELETE",
    path: "/v1/channels/{id}",
    ...edit(["unknown_channel"], ({ router, id }, options) => router.removeChannel(id, options)),
  }),
  endpoint({
    name: "updateChannel",
    summary: "Change some keys of one channel; null removes a key",
    method: "PATCH",
    path: "/v1/channels/{id}",
    body: named("ChannelPatch", channelPatchSchema),
    ...edit(["unknown_channel"], ({ router, id, body }, options) =>
      router.updateChannel(id, body as ChannelPatch, options),
    ),
  }),
  endpoint({
    name: "rollback",
    summary: "Make an earlier table live again, as a new version",
    method: "POST",
    path: "/v1/rollback",
    body: rollbackBody,
    ...edit(["unknown_version"], ({ router, body }, options) =>
      router.rollback(checked(rollbackBody, body).version, options),
    ),
  }),
  endpoint({
    name: "preview",
    summary: "Preview what replacing the table would change",
    method: "POST",
    path: "/v1/preview",
    role: "admin",
    body: tableSchema,
    bodyLimit: limits.tableFileBytes,
    response: previewSchema,
    errors: ["invalid_table"],
    handle: ({ router, body }) => router.preview(body as TableInput),
  }),
  endpoint({
    name: "readSheet",
    summary: "Read a table from a file, without applying it",
    method: "POST",
    path: "/v1/sheet",
    role: "admin",
    query: sheetQuery,
    body: "file",
    bodyLimit: limits.tableFileBytes,
    response: tableSchema,
    errors: ["invalid_table", "unknown_version", "store_unavailable"],
    async handle({
      router,
      query: { name, encoding, keep, version },
      body = Buffer.alloc(0),
    }): Promise<object> {
      const live = version === undefined ? router.table() : await router.tableAt(version);
      return readUpload(body as Buffer, name, {
        encoding: encoding || undefined,
        live,
        keep: keep === "true",
      });
    },
  }),
];

/** What the edits have in common. */
function edit(
  errors: ProblemCode[],
  run: (call: Call, options: EditOptions) => Promise<EditResult>,
): Pick<Endpoint, "role" | "headers" | "response" | "errors" | "handle"> {
  return {
    role: "admin",
    headers: editHeaders,
    response: editResultSchema,
    errors: ["invalid_table", "version_conflict", "store_unavailable", ...errors],
    async handle(call): Promise<EditResult> {
      const result = await run(call, editOptions(call));
      tag(call.reply, result.version);
      return result;
    },
  };
}

function tag(reply: FastifyReply, version: number): void {
  reply.header("etag", `"${version}"`);
}
