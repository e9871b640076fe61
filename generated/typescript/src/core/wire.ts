// The wire plan: how one capability travels. Capsmith's runtime/portable/wire.py explains each member.

export interface Parameter {
  key: string;
  location: "path" | "query" | "header" | "part";
  reads?: string;
  many?: true;
  explode?: false;
  style?: "brackets" | "flat";
  wire?: string;
  filled?: true;
  segments?: string;
}

export interface Paging {
  by: "cursor" | "last_item" | "offset" | "page" | "url" | "link";
  items?: readonly string[];
  input?: string;
  reads?: string;
  next?: readonly string[];
  more?: readonly string[];
  total?: readonly string[];
  pages?: readonly string[];
  current?: readonly string[];
  first?: number;
  backward?: string;
  first_only?: readonly string[];
}

export interface Wire {
  method: string;
  path: string;
  parameters?: readonly Parameter[];
  body?: "json" | "form" | "multipart" | "file" | "text";
  media_type?: string;
  other_media_types?: readonly string[];
  body_key?: string;
  open?: true;
  answer?: "none" | "json" | "file" | "text" | "page" | "sse" | "ndjson";
  produces?: readonly string[];
  item_keys?: readonly (readonly string[])[];
  output_headers?: readonly Parameter[];
  output_key?: string;
  status?: number;
  paging?: Paging;
  security?: readonly (readonly string[])[];
  max_body?: number;
  receiver?: true;
  idempotent?: true;
  not_modified?: string;
  deprecated?: string;
  deprecated_on?: string;
  sunset?: string;
  timeout?: number;
}

export interface Route extends Wire {
  effect: "read" | "write" | "destroy";
  /** Of a later page, in place of the path and the query. */
  page_url?: string | undefined;
}

export interface Auth {
  scheme: "bearer" | "basic" | "header";
  header: string;
  /** By name: a scheme or "query", and the header's name or the query's key. */
  credentials?: Readonly<Record<string, readonly [string, string]>>;
}

/** An input or an output as JSON holds it, except that a file is a `Blob`. */
export type Fields = Record<string, unknown>;
