// Values on their way to and from JSON. Checking types and bounds is the server's job, and what a newer
// server adds passes through untouched.
import { BadValue } from "./errors.js";
import { fromBase64, toBase64, toFile } from "./files.js";
import { isObject, mapMembers, own } from "./json.js";

/** An enum value that the server has gained since this client was generated. */
export type Unlisted<T = string> = T & { readonly __unlisted: true };

/** As much of a type as conversion needs. A string is a primitive or a key of `Shapes`. */
export type Shape =
  | string
  | { list: Shape }
  | { map: Shape }
  | { oneOf: readonly Shape[] }
  | { values: readonly unknown[] }
  | { tag: string; variants: Shapes }
  | RecordShape;
export type Shapes = Readonly<Record<string, Shape>>;

interface RecordShape {
  /** Only the fields that need converting. */
  fields: Shapes;
  /** What an answer that lacks the field means. Never sent. */
  defaults?: Record<string, unknown>;
  /** Stated for what is received, and where a union has to tell records apart. */
  required?: readonly string[];
}

const SENT_AS_LEAVES = [Date, Uint8Array, Blob, Map, Set, ArrayBuffer];

function toNumber(whole: bigint, path: string): number {
  const number = Number(whole);
  // Servers write a large float as its exact value, or as its shortest digits and then zeros.
  const shortest = number.toLocaleString("en-US", { useGrouping: false });
  if (Number.isFinite(number) && (BigInt(number) === whole || BigInt(shortest) === whole)) return number;
  throw new BadValue(path, `${whole} would lose digits as a number`);
}

const isBase64 = (text: string) => text.length % 4 === 0 && !/[^A-Za-z0-9+/=]|=[^=]|===/.test(text);
const isNumeric = (value: unknown) => typeof value === "number" || typeof value === "bigint";
const below = (path: string, key: string | number) => (path ? `${path}.${key}` : String(key));

abstract class Conversion {
  readonly #shapes: Shapes;
  // Each member of a recursive union would look through the whole subtree again, doubling with each level.
  readonly #fitted = [new WeakMap<object, Map<Shape, boolean>>(), new WeakMap<object, Map<Shape, boolean>>()] as const;

  constructor(shapes: Shapes) {
    this.#shapes = shapes;
  }

  /** Whether to look inside values that no shape describes. */
  protected abstract readonly visitsAll: boolean;
  protected abstract isLeaf(value: unknown): boolean;
  protected abstract leaf(value: unknown, primitive: Shape, path: string): unknown;
  protected abstract finish(record: Record<string, unknown>, shape: RecordShape, path: string): unknown;

  convert(value: unknown, declared: Shape = "json", path = ""): unknown {
    const shape = this.narrow(value, declared);
    if (shape === "json" && !this.visitsAll) return value;
    if (shape === "file" || this.isLeaf(value)) return this.leaf(value, shape, path);
    const parts: { list?: Shape; map?: Shape; fields?: Shapes; values?: unknown; oneOf?: unknown; tag?: unknown } =
      typeof shape === "string" ? {} : shape;
    if (Array.isArray(value)) {
      return value.map((item, index) => this.convert(item, parts.list, below(path, index)));
    }
    const members = mapMembers(value as object, (member, key) => {
      const described = parts.map ?? own(parts.fields, key);
      const staysAsItIs = described === undefined && (!this.visitsAll || typeof member === "string");
      return staysAsItIs ? member : this.convert(member, described, below(path, key));
    });
    return parts.fields ? this.finish(members, parts as RecordShape, path) : members;
  }

  /** Follow names and unions to the one shape that describes this value. */
  narrow(value: unknown, shape: Shape): Shape {
    if (typeof shape === "string") {
      const named = own(this.#shapes, shape);
      return named === undefined ? shape : this.narrow(value, named);
    }
    if ("oneOf" in shape) {
      const [first = "json", second] = shape.oneOf;
      if (second === "null" && value !== null) return this.narrow(value, first);
      // The second pass finds the member when the server has gained an enum value.
      const member = (anyValue: boolean) => shape.oneOf.find((one) => this.fits(value, one, anyValue));
      return this.narrow(value, member(false) ?? member(true) ?? "json");
    }
    if (!("tag" in shape)) return shape;
    const variant = isObject(value) ? own(shape.variants, String(value[shape.tag])) : undefined;
    return this.narrow(value, variant ?? "json");
  }

  /** Whether a union's member matches, judged by what can be seen without validating. */
  fits(value: unknown, shape: Shape, anyEnumValue = false): boolean {
    if (typeof value !== "object" || value === null) return this.#matches(value, shape, anyEnumValue);
    const fitted = this.#fitted[anyEnumValue ? 1 : 0];
    const known = fitted.get(value) ?? new Map<Shape, boolean>();
    if (!known.has(shape)) fitted.set(value, known.set(shape, this.#matches(value, shape, anyEnumValue)));
    return known.get(shape) === true;
  }

  #matches(value: unknown, shape: Shape, anyEnumValue: boolean): boolean {
    const fits = (item: unknown, inner: Shape) => this.fits(item, inner, anyEnumValue);
    const named = typeof shape === "string" ? own(this.#shapes, shape) : undefined;
    if (named !== undefined) return fits(value, named);
    if (typeof shape !== "string") {
      if ("oneOf" in shape) return shape.oneOf.some((one) => fits(value, one));
      if ("tag" in shape) return isObject(value) && Object.hasOwn(shape.variants, String(value[shape.tag]));
      if ("values" in shape) return anyEnumValue ? typeof value === typeof shape.values[0] : shape.values.includes(value);
      if ("list" in shape) return Array.isArray(value) && value.every((item) => fits(item, shape.list));
      if (!isObject(value) || this.isLeaf(value)) return false;
      if ("map" in shape) return Object.values(value).every((item) => fits(item, shape.map));
      const { fields, required = [] } = shape;
      return (
        required.every((key) => own(value, key) !== undefined) &&
        Object.entries(fields).every(([key, field]) => own(value, key) == null || fits(value[key], field))
      );
    }
    switch (shape) {
      case "string":
        return typeof value === "string" || value instanceof Date;
      case "boolean":
        return typeof value === "boolean";
      case "integer":
      case "int64":
        return typeof value === "bigint" || Number.isInteger(value);
      case "number":
        return isNumeric(value);
      case "bytes":
        return value instanceof Uint8Array || (typeof value === "string" && isBase64(value));
      case "file":
        return value instanceof Blob || (isObject(value) && typeof value["data"] === "string");
      case "null":
        return value === null;
      default:
        return true;
    }
  }
}

/** Makes JSON of an input, but leaves its files, which may travel raw. */
export class Encoder extends Conversion {
  protected readonly visitsAll = true;

  /** Like `JSON.stringify`, lets a URL or a library's date say what it stands for. */
  override convert(value: unknown, declared?: Shape, path?: string): unknown {
    const toJSON = !this.isLeaf(value) && (value as { toJSON?: unknown }).toJSON;
    return super.convert(typeof toJSON === "function" ? toJSON.call(value) : value, declared, path);
  }

  protected isLeaf(value: unknown): boolean {
    return typeof value !== "object" || value === null || SENT_AS_LEAVES.some((kind) => value instanceof kind);
  }

  protected finish(record: Record<string, unknown>): unknown {
    return record;
  }

  protected leaf(value: unknown, primitive: Shape, path: string): unknown {
    if (value instanceof Map || value instanceof Set || value instanceof ArrayBuffer) {
      // JSON.stringify would send it as {}.
      throw new BadValue(path, `A ${value.constructor.name} cannot be sent: pass an object, an array or a Uint8Array`);
    }
    if (value instanceof Uint8Array) return toBase64(value);
    if (value instanceof Date) {
      if (Number.isNaN(value.getTime())) throw new BadValue(path, "The date is invalid");
      return value.toISOString();
    }
    if (typeof value === "function" || typeof value === "symbol") {
      throw new BadValue(path, `JSON cannot hold a ${typeof value}`);
    }
    if (typeof value !== "number") return value;
    if (!Number.isFinite(value)) throw new BadValue(path, `JSON cannot hold ${value}`);
    if ((primitive === "integer" || primitive === "int64") && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new BadValue(path, "A number beyond 2**53 may have lost digits: pass a bigint");
    }
    return value;
  }
}

/** Makes an answer of JSON. */
export class Decoder extends Conversion {
  protected readonly visitsAll = false;

  /** Converts a whole answer, which must at least be the right kind of container. */
  whole(value: unknown, declared: Shape): unknown {
    const shape = this.narrow(value, declared);
    if (typeof shape === "object" && !("values" in shape)) {
      if ("list" in shape && !Array.isArray(value)) throw new BadValue("", "Input should be a list");
      if (!("list" in shape) && !isObject(value)) throw new BadValue("", "Input should be an object");
    }
    return this.convert(value, shape);
  }

  protected isLeaf(value: unknown): boolean {
    return typeof value !== "object" || value === null;
  }

  protected finish(record: Record<string, unknown>, { fields, defaults, required }: RecordShape, path: string): unknown {
    const missing = required?.find((key) => !Object.hasOwn(record, key));
    if (missing !== undefined) throw new BadValue(below(path, missing), "Field required");
    if (!defaults) return record;
    const absent = Object.entries(defaults)
      .filter(([key]) => !Object.hasOwn(record, key))
      .map(([key, value]) => [key, this.convert(structuredClone(value), own(fields, key), below(path, key))]);
    return absent.length ? { ...record, ...Object.fromEntries(absent) } : record;
  }

  protected leaf(value: unknown, primitive: Shape, path: string): unknown {
    if (primitive === "bytes" && typeof value === "string") return fromBase64(value, path);
    if (primitive === "file" && isObject(value)) return toFile(value, path);
    if (!isNumeric(value)) return value;
    if (primitive === "number") return typeof value === "bigint" ? toNumber(value, path) : value;
    // Written with a fraction or an exponent, even an int64 has been rounded by now.
    const inexact = primitive === "integer" || (primitive === "int64" && typeof value === "number");
    if (inexact && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER) {
      throw new BadValue(path, `${value} is too large for a number: with "format: int64" in the spec it is a bigint`);
    }
    return value;
  }
}
