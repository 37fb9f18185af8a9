import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { systemClock } from "../../../clock.js";
import { checked, ifUnavailable, PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";
import type { PoolStore, Store } from "../../../stores/store.js";
import { quote } from "../../../table/wording.js";
import { merged, noTokens, readList, type TokenList, writeList } from "./list.js";
import { TokenListFile } from "./list-file.js";
import { type Caller, hashOf, isConfiguredName, newSecret, newTokenSchema, type TokenInfo } from "./token.js";

const LIST = "tokens";
/** Changes with the list, so that a poll need not read the whole of it. */
const REVISION = "tokens-revision";
/** All requests with unknown tokens within this time share one read of the store. */
const RECHECK_MS = 50;

interface RegistryOptions {
  store: Store;
  pool: string;
  /** Where to keep a copy of the list. */
  file?: string;
  warn(message: string): void;
}

/**
 * A pool's named tokens. Requests are checked against this process's copy, which pushes and polls keep up
 * to date, and which is written back to a store that has lost any of it.
 */
export class TokenRegistry {
  readonly #file: TokenListFile | undefined;
  #store!: PoolStore;
  #list = noTokens;
  #byHash = new Map<string, Caller>();
  /** Of the stored list that this copy last agreed with. Null until there has been one. */
  #revision: string | undefined | null = null;
  #recheck: Promise<void> | undefined;

  private constructor(file: TokenListFile | undefined) {
    this.#file = file;
  }

  /** Resolves also while the store is down. */
  static async open({ store, pool, file, warn }: RegistryOptions): Promise<TokenRegistry> {
    const registry = new TokenRegistry(file === undefined ? undefined : new TokenListFile(file, warn));
    registry.#adopt((await registry.#file?.load()) ?? noTokens);
    const follow = (): Promise<void> =>
      registry
        .#refresh()
        .catch(ifUnavailable(undefined))
        .catch((error: Error) => warn(`tokens: ${error.message}`));
    registry.#store = await store.open(pool, systemClock, {
      pushed: async (documents) => (documents.includes(LIST) ? follow() : undefined),
      poll: follow,
      // The router's own handle already warns of what is wrong with the store.
      warn: () => {},
    });
    await follow();
    return registry;
  }

  known(hash: string): Caller | undefined {
    return this.#byHash.get(hash);
  }

  /** For a token that is not known, since another instance may have made it just now. */
  async lookUp(hash: string): Promise<Caller | undefined> {
    if (this.#list.revoked.includes(hash)) return undefined;
    this.#recheck ??= sleep(RECHECK_MS).then(() => {
      this.#recheck = undefined;
      return this.#refresh();
    });
    await this.#recheck;
    return this.known(hash);
  }

  /** Oldest first. */
  async list(): Promise<TokenInfo[]> {
    await this.#refresh();
    return this.#list.tokens.map(withoutHash);
  }

  /** The answer is the only place where `token`, the secret, ever appears. */
  async create(input: unknown, by: string): Promise<TokenInfo & { token: string }> {
    const caller = checked(newTokenSchema, input);
    const token = newSecret();
    const info = { ...caller, createdAt: new Date().toISOString(), createdBy: by };
    await this.#update(({ tokens, revoked }) => {
      if (tokens.some(({ name }) => name === caller.name))
        throw new PaydrawError("token_exists", `there is already a token named ${quote(caller.name)}`);
      if (tokens.length >= limits.tokens)
        throw new PaydrawError("invalid_input", `a pool may have ${limits.tokens} tokens: revoke one first`);
      return { tokens: [...tokens, { hash: hashOf(token), ...info }], revoked };
    });
    return { ...info, token };
  }

  async revoke(name: string): Promise<TokenInfo> {
    let found: TokenList["tokens"] = [];
    await this.#update((list) => {
      // Two may have one name, if the second was made while the store had lost the first.
      found = list.tokens.filter((token) => token.name === name);
      if (found.length > 0) return merged(list, { tokens: [], revoked: found.map(({ hash }) => hash) });
      const advice = isConfiguredName(name) ? ": that one is in the environment, so change it there" : "";
      throw new PaydrawError("unknown_token", `the store has no token named ${quote(name)}${advice}`);
    });
    return withoutHash(found[0]!);
  }

  async close(): Promise<void> {
    await this.#store.close();
    await this.#file?.saved();
  }

  async #refresh(): Promise<void> {
    const [revision] = (await this.#store.read({ documents: [REVISION] })).documents;
    if (revision !== this.#revision) await this.#update((list) => list);
  }

  /** Merges the store's list with this copy, edits the result, and stores it by compare-and-set if it differs. */
  async #update(edit: (list: TokenList) => TokenList): Promise<void> {
    for (;;) {
      const [text, seen] = (await this.#store.read({ documents: [LIST, REVISION] })).documents;
      const stored = text === undefined ? noTokens : readList(text);
      this.#adopt(stored);
      const next = edit(merged(stored, this.#list));
      if (hasAllOf(stored, next)) {
        this.#revision = seen;
        return;
      }
      const revision = randomUUID();
      const set = { [LIST]: writeList(next), [REVISION]: revision };
      if (await this.#store.change({ expect: { [REVISION]: seen }, set, announce: true })) {
        this.#adopt(next);
        this.#revision = revision;
        await this.#file?.saved();
        return;
      }
    }
  }

  /** Lists are merged, so an old answer from the store that arrives late undoes nothing. */
  #adopt(list: TokenList): void {
    const next = merged(list, this.#list);
    if (hasAllOf(this.#list, next)) return;
    this.#list = next;
    this.#byHash = new Map(next.tokens.map((token) => [token.hash, token]));
    this.#file?.save(next);
  }
}

/** Whether a list lacks nothing of `grown`, which was made by merging it with others. */
function hasAllOf(list: TokenList, grown: TokenList): boolean {
  return list.tokens.length === grown.tokens.length && list.revoked.length === grown.revoked.length;
}

function withoutHash({ hash: _, ...info }: TokenList["tokens"][number]): TokenInfo {
  return info;
}
