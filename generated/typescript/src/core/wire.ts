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
  max_body?: number;
  receiver?: true;
  not_modified?: string;
  deprecated?: string;
  deprecated_on?: string;
  sunset?: string;
  timeout?: number;
}

export interface Route extends Wire {
  effect: "read" | "write" | "destroy";
}

export interface Auth {
  scheme: "bearer" | "basic" | "header";
  header: string;
}

/** An input or an output as JSON holds it, except that a file is a `Blob`. */
export type Fields = Record<string, unknown>;
