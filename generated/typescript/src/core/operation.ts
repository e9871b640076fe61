// The tables that generated code hands to the core.
import type { ApiError } from "./errors.js";
import type { Shape, Shapes } from "./values.js";

export interface Service {
  url?: string;
  auth: "bearer" | "basic" | { header: string };
  shapes: Shapes;
  errors: Readonly<Record<string, DeclaredError>>;
}

export interface DeclaredError {
  // The constructors differ in the type of their fields, which only the server can vouch for.
  type: new (details: never) => ApiError;
  fields?: Shape;
  headers?: HeaderFields;
}

/** A field's key -> how to read the header of that name. */
export type HeaderFields = Readonly<Record<string, { name: string; json?: true; list?: true }>>;

type Location = "path" | "query" | "header";

export interface Operation {
  method: string;
  path: string;
  /** Has no effect, so it may be retried. */
  read?: true;
  input?: Shape;
  /** By the input's key, which is also the name on the wire unless `name` says otherwise. */
  parameters?: Readonly<Record<string, Location | { in: Location; name: string }>>;
  /** The lists that are sent once, joined by commas. */
  joined?: readonly string[];
  /** The fields that are written as `a[b][0]=c`. */
  bracketed?: readonly string[];
  /** The map whose keys are the query's own. */
  flat?: string;
  /** The lists, sent as text, whose default is not empty: leaving one out does not mean "none". */
  filled?: readonly string[];
  /** How the other inputs travel. Without it there are none. */
  body?: "json" | "form" | "multipart" | "file";
  /** Of a JSON or file body, if it is not the usual one. */
  mediaType?: string;
  /** The input that is the whole body. */
  whole?: string;
  /** Of a stream, each item. */
  output?: Shape;
  /** The body of the answer is a raw file. */
  file?: true;
  framing?: "sse" | "ndjson";
  outputHeaders?: HeaderFields;
  /** The output field that is the whole body. */
  wholeOutput?: string;
}
