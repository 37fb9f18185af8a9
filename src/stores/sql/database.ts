import { EventEmitter } from "node:events";
import { hasCode, PaydrawError } from "../../errors.js";
import { Deadline } from "../deadline.js";
import type { CounterValues, Dialect, Driver, Row, Session } from "./driver.js";
import type { Plan } from "./plan.js";
import { prepareSchema } from "./schema.js";
import { raw, type Sql, sql } from "./sql.js";
import type { TableName } from "./tables.js";

/** Work that no payment waits for, such as a search, may take this many times the timeout. */
const PATIENCE = 10;
/** A plan of more characters than this, such as a large table or a copy, gets that longer timeout too. */
const LARGE_PLAN = 500_000;
const PROBE_MS = 150;

/** The codes of Node's TLS errors, which no waiting will mend. */
const BAD_CERTIFICATE = /CERT|SIGNATURE|^HANDSHAKE_(NO_)?SSL/;

/**
 * The connection to the database. A call rejects with `store_unavailable` when the server is down, silent or answers
 * with an error. It is sent again only when the server has said that it was rolled back, so none counts twice.
 */
export class Database extends EventEmitter<{ back: []; warning: [message: string] }> {
  readonly driver: Driver;
  readonly dialect: Dialect;
  readonly #quick: Deadline;
  readonly #patient: Deadline;
  readonly #create: boolean;
  #prepared: Promise<void> | undefined;
  #probe: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(driver: Driver, { timeoutMs, create }: { timeoutMs: number; create: boolean }) {
    super();
    this.#create = create;
    this.driver = driver;
    this.dialect = driver.dialect;
    this.#quick = deadlineOf(timeoutMs);
    this.#patient = deadlineOf(PATIENCE * timeoutMs);
  }

  /** Rejects with `invalid_input` when the database is set up wrongly, but not when it is down. */
  async start(): Promise<void> {
    await this.#prepare().catch((error: NodeJS.ErrnoException) => {
      if (hasCode(error, "invalid_input")) throw error;
      const kind = this.driver.kindOf(error);
      if (kind === "login" || kind === "forbidden" || BAD_CERTIFICATE.test(error.code ?? ""))
        throw new PaydrawError("invalid_input", `${this.driver.name} cannot be used: ${error.message}`);
      this.#unavailable(error);
    });
  }

  table(name: TableName): Sql {
    return raw(this.driver.prefix + name);
  }

  query(statement: Sql): Promise<Row[]> {
    return this.#call(this.#quick, (session) => session.query(statement));
  }

  /** For a statement that no payment waits for, and that may be slow without the server being down. */
  search(statement: Sql): Promise<Row[]> {
    return this.#call(this.#patient, (session) => session.query(statement));
  }

  apply(plan: Plan): Promise<CounterValues | undefined> {
    const length = plan.arguments.reduce((sum, text) => sum + (text?.length ?? 0), 0);
    return this.#call(length > LARGE_PLAN ? this.#patient : this.#quick, (session) => session.apply(plan));
  }

  /** Calls that still wait are rejected. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#probe);
    for (const deadline of [this.#quick, this.#patient]) deadline.rejectAll(new Error("the store is closed"));
    await this.driver.close();
  }

  async #call<Result>(deadline: Deadline, work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await this.#withSession(deadline, work, this.#prepare());
    } catch (error) {
      throw this.#unavailable(error as Error);
    }
  }

  async #withSession<Result>(
    deadline: Deadline,
    work: (session: Session) => Promise<Result>,
    ready?: Promise<void>,
  ): Promise<Result> {
    let session: Session | undefined;
    let isGivenUp = false;
    const run = async (): Promise<Result | undefined> => {
      await ready;
      if (this.#isClosed) throw new Error("the store is closed");
      const opened = await this.driver.connect();
      if (isGivenUp) return void opened.release();
      session = opened;
      for (;;) {
        try {
          return await work(session);
        } catch (error) {
          if (isGivenUp || this.driver.kindOf(error) !== "rolledBack") throw error;
        }
      }
    };
    try {
      const result = await deadline.watch(run());
      session!.release();
      return result as Result;
    } catch (error) {
      isGivenUp = true;
      // After a failover it may lead to a server that is now read-only, so it is not used again.
      session?.destroy();
      throw error;
    }
  }

  #prepare(): Promise<void> {
    this.#prepared ??= this.#withSession(this.#patient, (session) =>
      prepareSchema(this.driver, session, { create: this.#create }),
    ).then(
      ({ unsafeSetting }) => {
        if (unsafeSetting)
          this.emit("warning", `${this.driver.name} has ${unsafeSetting}, so a crash can lose payments.`);
      },
      (error: unknown) => {
        this.#prepared = undefined;
        throw error;
      },
    );
    return this.#prepared;
  }

  /** It gives no `cause`, since a driver's errors carry the statement's values, and those may be the pool's secret. */
  #unavailable(error: NodeJS.ErrnoException): PaydrawError {
    if (this.driver.kindOf(error) === "missing") this.#prepared = undefined;
    if (hasCode(error, "invalid_input")) this.emit("warning", error.message);
    this.#probeLater();
    return new PaydrawError(
      "store_unavailable",
      `${this.driver.name} cannot be used: ${error.message || error.code}`,
    );
  }

  /** Watches for the database's return. Routers have only half a second to store their backlogs, so polls are too slow. */
  #probeLater(): void {
    if (this.#probe || this.#isClosed) return;
    const probe = async (): Promise<void> => {
      const isBack = await this.#withSession(this.#quick, (session) => session.query(sql`SELECT 1`)).then(
        () => true,
        () => false,
      );
      this.#probe = undefined;
      if (isBack) this.emit("back");
      else this.#probeLater();
    };
    this.#probe = setTimeout(probe, PROBE_MS).unref();
  }
}

function deadlineOf(ms: number): Deadline {
  const deadline: Deadline = new Deadline(ms, () => deadline.rejectAll(new Error(`no answer in ${ms} ms`)));
  return deadline;
}
