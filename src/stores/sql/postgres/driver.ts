import type { Client, ClientConfig, Pool, PoolClient, QueryResult } from "pg";
import { PaydrawError } from "../../../errors.js";
import type { CounterValues, Driver, ErrorKind, Row, Server, Session } from "../driver.js";
import type { Plan } from "../plan.js";
import { type Sql, sql } from "../sql.js";
import { routineName } from "../tables.js";
import { channelOf, ddlOf, dialect, STATEMENT_MS } from "./statements.js";

/** By SQLSTATE. */
const ERRORS: Record<string, ErrorKind> = {
  "40001": "rolledBack",
  "40P01": "rolledBack",
  "42P01": "missing",
  "42883": "missing",
  "42501": "forbidden",
  "28000": "login",
  "28P01": "login",
  "3D000": "login",
};

/** A client's `error` event needs a listener, or it ends the process. The statement under way gets the same error. */
const ignore = (): void => {};

/** It keeps no state in a session, and prepares no statement, so it works through a transaction-mode pooler. */
export class PostgresDriver implements Driver {
  readonly name = "PostgreSQL";
  readonly dialect = dialect;
  readonly prefix: string;
  readonly #pool: Pool;
  readonly #isOwn: boolean;

  constructor(pool: Pool, prefix: string, { isOwn }: { isOwn: boolean }) {
    this.#pool = pool;
    this.prefix = prefix;
    this.#isOwn = isOwn;
  }

  async connect(): Promise<Session> {
    return new PostgresSession(await this.#pool.connect(), this.prefix);
  }

  kindOf(error: unknown): ErrorKind | undefined {
    const { code = "", message } = error as NodeJS.ErrnoException;
    // The driver raises these itself, with no code.
    return ERRORS[code] ?? (/^SASL:|does not support SSL/.test(message) ? "login" : undefined);
  }

  /** On a connection of its own, so that it takes none of the caller's pool for good. */
  listen(heard: (payload: string) => void): ReturnType<NonNullable<Driver["listen"]>> {
    const { Client: ClientOfPool } = this.#pool as unknown as {
      Client: new (config: ClientConfig) => Client;
    };
    const { options } = this.#pool;
    const client = new ClientOfPool({
      ...options,
      password: options.password,
      keepAlive: true,
      keepAliveInitialDelayMillis: STATEMENT_MS,
      connectionTimeoutMillis: options.connectionTimeoutMillis || STATEMENT_MS,
      query_timeout: STATEMENT_MS,
    });
    const stop = (): void => void client.connection.stream.destroy();
    client.on("error", stop).on("notification", ({ payload = "" }) => heard(payload));
    return {
      ended: new Promise((resolve) => client.once("end", resolve)),
      started: client
        .connect()
        .then(() => client.query(`LISTEN ${channelOf(this.prefix)}`))
        .then(ignore, stop),
      stop,
    };
  }

  async close(): Promise<void> {
    // This would wait for a server that is frozen.
    if (this.#isOwn) this.#pool.end().catch(ignore);
  }
}

class PostgresSession implements Session {
  readonly #client: PoolClient;
  readonly #prefix: string;

  constructor(client: PoolClient, prefix: string) {
    this.#client = client.on("error", ignore);
    this.#prefix = prefix;
  }

  /** Values are escaped inline, since only a message with no parameters can carry its own timeout through a pooler. */
  async query(statement: Sql): Promise<Row[]> {
    const text = statement.text((value) => this.#client.escapeLiteral(`${value}`));
    const results = await this.#client.query(`SET LOCAL statement_timeout = ${STATEMENT_MS}; ${text}`);
    return (results as unknown as QueryResult[]).at(-1)!.rows;
  }

  async apply(plan: Plan): Promise<CounterValues | undefined> {
    const values = [...plan.arguments, plan.announcement];
    const text = `SELECT ${routineName(this.#prefix)}(${values.map((_, at) => `$${at + 1}`).join(", ")}) AS before`;
    const { rows } = await this.#client.query(text, values);
    return JSON.parse(rows[0].before) ?? undefined;
  }

  /** It reads the catalogs as tables, since a session's cache of them may not yet know what another has made. */
  async inspect(): Promise<Server> {
    const inPath = sql`IN (SELECT oid FROM pg_namespace WHERE nspname = ANY (current_schemas(false)))`;
    const [row] = await this.query(sql`SELECT
      current_setting('server_version_num') AS version, current_setting('server_encoding') AS encoding,
      (SELECT count(*) FROM pg_class WHERE relname = ${`${this.#prefix}schema`} AND relnamespace ${inPath}) AS tables,
      (SELECT count(*) FROM pg_proc WHERE proname = ${routineName(this.#prefix)} AND pronamespace ${inPath}) AS routines,
      current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS synchronous_commit`);
    if (Number(row!.version) < 130_000)
      throw new PaydrawError("invalid_input", "paydraw needs PostgreSQL 13 or later.");
    if (row!.encoding !== "UTF8" && row!.encoding !== "SQL_ASCII")
      throw new PaydrawError(
        "invalid_input",
        `The database's encoding is ${row!.encoding}, and must be UTF8.`,
      );
    const unsafe = ["fsync", "synchronous_commit"].find((setting) => row![setting] === "off");
    return {
      hasTables: Number(row!.tables) > 0,
      hasRoutine: Number(row!.routines) > 0,
      unsafeSetting: unsafe && `${unsafe} off`,
      ddl: ddlOf(this.#prefix),
    };
  }

  async run(statement: string): Promise<void> {
    await this.#client.query(statement);
  }

  release(): void {
    this.#client.off("error", ignore).release();
  }

  destroy(): void {
    this.#client.release(true);
  }
}
