// What every generated method calls. It adds the spec's types to a `Connection`: its values and its errors.
import { Connection } from "./connection.js";
import { ApiError, BadValue, type ErrorDetails } from "./errors.js";
import { own, parseJson } from "./json.js";
import type { CallOptions, ClientOptions } from "./options.js";
import { paginate } from "./pages.js";
import { Pager, pagingOf } from "./paging.js";
import { readHeaders, type Reply } from "./response.js";
import { Decoder, Encoder, type Shape, type Shapes } from "./conversion.js";
import type { Auth, Fields, Parameter, Route } from "./wire.js";

export interface Operation extends Route {
  input?: Shape;
  /** Of a stream, each item. */
  output?: Shape;
}

export interface Service {
  url?: string;
  auth: Auth;
  shapes: Shapes;
  errors: Readonly<Record<string, DeclaredError>>;
}

interface DeclaredError {
  // The constructors differ in the type of their fields, which only the server can vouch for.
  type: new (details: never) => ApiError;
  fields?: Shape;
  headers?: readonly Parameter[];
}

export class Transport {
  readonly #service: Service;
  readonly #connection: Connection;
  readonly #decoder: Decoder;

  constructor(service: Service, options: ClientOptions) {
    this.#service = service;
    this.#connection = new Connection(service.auth, parseJson, { ...options, url: options.url ?? service.url });
    this.#decoder = new Decoder(service.shapes);
  }

  async call<T>(operation: Operation, input: object, options?: CallOptions): Promise<T> {
    try {
      const { reply, value } = await this.#connection.call(operation, this.#encode(operation, input), options);
      return (reply.isTextOrFile(operation) ? value : this.#decode(reply, value, operation)) as T;
    } catch (error) {
      throw this.#typed(error);
    }
  }

  page<Result>(operation: Operation, input: object, options?: CallOptions): Result {
    const get = (given: object, page_url?: string) => this.call({ ...operation, page_url }, given, options);
    return paginate(get(input), (output) => new Pager(pagingOf(operation)!, { ...input }, output, get));
  }

  async *stream<T>(operation: Operation, input: object, options?: CallOptions): AsyncGenerator<T, void, undefined> {
    try {
      const { reply, items } = await this.#connection.stream(operation, this.#encode(operation, input), options);
      for await (const { value, text } of items) {
        if (text !== undefined && !this.#decoder.fits(text, operation.output ?? "json")) {
          throw reply.unexpected(text, "An item of the stream is not JSON");
        }
        yield this.#decode(reply, value, operation) as T;
      }
    } catch (error) {
      throw this.#typed(error);
    }
  }

  #encode(operation: Operation, input: object): Fields {
    return new Encoder(this.#service.shapes).convert(input, operation.input) as Fields;
  }

  #decode(reply: Reply, body: unknown, { output = "json" }: Operation): unknown {
    try {
      return this.#decoder.whole(body, output);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const detail = `The answer is not what the spec declares: ${error.field || "body"}: ${error.message}`;
      throw reply.misfit(body, detail);
    }
  }

  /** The generated class for an error's code. It stays a plain `ApiError` if the code or the fields are unknown. */
  #typed(error: unknown): unknown {
    const make = (details: ErrorDetails<unknown>) =>
      new (own(this.#service.errors, details.code)?.type ?? ApiError)(details as never);
    if (error instanceof BadValue) {
      const fields = { errors: [{ field: error.field, message: error.message }] };
      return make({ code: "invalid_input", status: 400, detail: "The input is not valid.", fields });
    }
    if (!(error instanceof ApiError) || error.constructor !== ApiError) return error;
    const declared = own(this.#service.errors, error.code);
    const fields = { ...error.fields, ...readHeaders(declared?.headers ?? [], error.headers, parseJson) };
    try {
      return make({ ...error, fields: this.#decoder.convert(fields, declared?.fields) });
    } catch (fault) {
      return fault instanceof BadValue ? error : fault;
    }
  }
}
