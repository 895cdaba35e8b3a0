/** Derives the schema and the JSON of a library record from the library's table of fields, as the CLI does. */
import { type Field, listFields } from "tabq";
import { z } from "zod";

// The same rules for types: snake case, "_ms" after a duration, a string for a Date, and null for empty text.
type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? "" : "_"}${Lowercase<First>}${Snake<Rest>}`
  : "";
type Suffix<T> = T extends number ? ("unit" extends keyof T ? "_ms" : "") : "";
/** `never` for plain `string`, but not for a union of string literals. */
type Narrowed<T> = T extends unknown ? (string extends T ? never : T) : never;
type JsonValue<T> = [Narrowed<T>] extends [never] ? string | null : T extends Date | string ? string : T;
type Shape<R> = {
  [Name in keyof R as `${Snake<Name>}${Suffix<NonNullable<R[Name]>>}`]: z.ZodType<JsonValue<R[Name]>>;
};

const tables: Record<string, (Field & { json: string })[]> = {};
const jsonFields = (record: string) =>
  (tables[record] ??= listFields(record).flatMap(({ json, ...field }) => (json ? [{ json, ...field }] : [])));

function fieldSchema({ type, record }: Field): z.ZodType {
  if (record) return type === "records" ? z.array(schemaOf(record)) : schemaOf(record);
  if (type === "int" || type === "count" || type === "duration") return z.int();
  if (type === "number") return z.number();
  if (type === "strings") return z.array(z.string());
  if (type === "attributes") return z.record(z.string(), z.string());
  return type === "bool" ? z.boolean() : type === "time" ? z.iso.datetime() : z.string();
}

/** Returns the schema of the record type named `record`. `R` is its Node type, without fields that JSON omits. */
export function schemaOf<R>(record: string) {
  const entries = jsonFields(record).map((field) => {
    const nullable = field.optional || field.type === "string" || field.type === "text";
    return [field.json, (nullable ? fieldSchema(field).nullable() : fieldSchema(field)).describe(field.help)];
  });
  return z.object(Object.fromEntries(entries) as Shape<R>);
}

function valueToJson(value: unknown, record: string | null): unknown {
  if (Array.isArray(value)) return value.map((element) => valueToJson(element, record));
  if (record && value) return toJson(record, value);
  return value instanceof Date ? value.toISOString() : value === "" ? null : value;
}

/** Converts the fields that `schema` has, or else all. `record` is the type's name. Item data is left out. */
export function toJson<S extends z.ZodObject>(record: string, value: object, schema?: S) {
  const entries = jsonFields(record)
    .filter(({ json, type }) => type !== "data" && (!schema || json in schema.shape))
    .map((field) => [field.json, valueToJson(Reflect.get(value, field.name), field.record)]);
  return Object.fromEntries(entries) as z.output<S>;
}
