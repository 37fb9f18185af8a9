import { isDeepStrictEqual } from "node:util";
import { z } from "zod";

interface JsonSchema {
  [keyword: string]: unknown;
  $ref?: string;
  title?: string;
  type?: string | string[];
  enum?: unknown[];
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
}

/** Gives a schema the name that its class has in a generated client. */
export function named<Schema extends z.ZodType>(title: string, schema: Schema): Schema {
  return schema.meta({ title });
}

/**
 * The OpenAPI document's schemas, in the forms that client generators handle well. Every object is a named
 * component. One without a title is named after its place, as `ChannelShare` is.
 */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** The schema, or a reference to it. `place` names it if it has no title. */
  add(schema: z.ZodType, place: string): JsonSchema {
    const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    return this.#convert(json as JsonSchema, place);
  }

  #convert({ title, description, ...given }: JsonSchema, place: string): JsonSchema {
    const name = title ?? place;
    // A union with a title keeps all its forms, since answers hold it or a caller needs each of them.
    if (given.anyOf && !title) return { ...this.#oneSpelling(given.anyOf, place), description };
    if (Array.isArray(given.type)) {
      const spellings = given.type.map((type) => ({ ...given, type }));
      return { ...this.#oneSpelling(spellings, name), description };
    }
    // A patch has the same parts as what it changes.
    const schema = this.#withParts(withFormat(given), name.replace(/Patch$/, ""));
    if (!title && !schema.properties && !schema.oneOf) return { ...schema, description };
    return { ...this.#register(name, schema), description };
  }

  #withParts(schema: JsonSchema, name: string): JsonSchema {
    const { properties, items, additionalProperties: values, oneOf, anyOf } = schema;
    const parts: JsonSchema = { propertyNames: undefined };
    if (properties) {
      const entries = Object.entries(properties).map(([key, part]) => [
        key,
        this.#convert(part, name + capital(key)),
      ]);
      parts.properties = Object.fromEntries(entries);
    }
    if (items) parts.items = this.#convert(items, singular(name));
    if (typeof values === "object") parts.additionalProperties = this.#convert(values, singular(name));
    if (anyOf)
      Object.assign(parts, { anyOf: undefined, oneOf: anyOf.map((one) => this.#convert(one, name)) });
    if (oneOf) Object.assign(parts, this.#variants(oneOf, name));
    return { ...schema, ...parts };
  }

  /** A union whose variants are told apart by their `type`. */
  #variants(variants: JsonSchema[], name: string): JsonSchema {
    const mapping = Object.fromEntries(
      variants.map((variant) => {
        const tag = String(variant.properties!.type!.const);
        return [tag, this.#convert(variant, capital(tag) + name).$ref];
      }),
    );
    const oneOf = Object.values(mapping).map(($ref) => ({ $ref }));
    return { oneOf, discriminator: { propertyName: "type", mapping } };
  }

  /** Input may be spelled in several ways: an id as a number, or one item for a list. A client needs only one. */
  #oneSpelling(spellings: JsonSchema[], place: string): JsonSchema {
    const ofType = (wanted: string): JsonSchema | undefined => spellings.find(({ type }) => type === wanted);
    const schema = this.#convert(ofType("array") ?? ofType("string") ?? spellings[0]!, place);
    if (!ofType("null")) return schema;
    return schema.$ref ? { oneOf: [schema, { type: "null" }] } : orNull(schema);
  }

  #register(name: string, schema: JsonSchema): JsonSchema {
    const plain = JSON.parse(JSON.stringify(schema));
    this.schemas[name] ??= plain;
    if (!isDeepStrictEqual(this.schemas[name], plain)) throw new Error(`Two schemas are named ${name}.`);
    return { $ref: `#/components/schemas/${name}` };
  }
}

/** Without a format, Java's integers have 32 bits, which hold no more than 21 million yuan in fen. */
function withFormat({ const: only, ...schema }: JsonSchema): JsonSchema {
  if (only !== undefined) return { ...schema, enum: [only] };
  if (schema.type === "number") return { ...schema, format: "double" };
  // The pattern for a time is long, and says no more than its format does.
  if (schema.format === "date-time") return { ...schema, pattern: undefined };
  if (schema.type !== "integer") return schema;
  const stated = (bound: unknown): unknown =>
    Math.abs(Number(bound)) < Number.MAX_SAFE_INTEGER ? bound : undefined;
  return { ...schema, format: "int64", minimum: stated(schema.minimum), maximum: stated(schema.maximum) };
}

function orNull(schema: JsonSchema): JsonSchema {
  return { ...schema, type: [schema.type as string, "null"], enum: schema.enum && [...schema.enum, null] };
}

export function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

function singular(name: string): string {
  return name.replace(/s$/, "");
}
