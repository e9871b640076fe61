export interface ErrorDetails<Fields> {
  code: string;
  status: number;
  detail: string;
  fields: Fields;
  body?: unknown;
  headers?: Headers;
}

export interface FieldError {
  // Dotted, as in `payment.number`. Empty for the whole input.
  field: string;
  message: string;
}

/** The service refused or failed the call. A code that this client does not know has no subclass. */
export class ApiError<Fields = unknown> extends Error {
  override name = "ApiError";
  readonly code;
  readonly status;
  readonly detail;
  /** The error's own fields. */
  readonly fields;
  /** The answer as it came, parsed if it was JSON. Undefined if the client itself refused the input. */
  readonly body;
  readonly headers;
  /** The seconds that the server asked the caller to wait. */
  readonly retryAfter;

  constructor({ code, status, detail, fields, body, headers = new Headers() }: ErrorDetails<Fields>) {
    super(`${status} ${code}${detail && `: ${detail}`}`);
    this.code = code;
    this.status = status;
    this.detail = detail;
    this.fields = fields;
    this.body = body;
    this.headers = headers;
    this.retryAfter = secondsToWait(headers.get("retry-after") ?? "");
  }
}

function secondsToWait(header: string) {
  if (/^\d+(\.\d+)?$/.test(header)) return Number(header);
  // Date.parse would take almost anything with a number in it for a date.
  const moment = /\d:\d\d/.test(header) ? Date.parse(header) : NaN;
  return Number.isNaN(moment) ? undefined : Math.max(0, (moment - Date.now()) / 1000);
}

/** What the generated `InvalidInput` extends. Its message lists what was wrong. */
export class InputError extends ApiError<{ errors: FieldError[] }> {
  readonly errors;

  constructor(details: ErrorDetails<{ errors: FieldError[] }>) {
    super(details);
    this.errors = Array.isArray(this.fields.errors) ? this.fields.errors.filter((one) => one?.message) : [];
    this.message += this.errors.map(({ field, message }) => `\n  ${field || "input"}: ${message}`).join("");
  }
}

/** Neither the declared output nor a problem document: a proxy's page, or another API's own error. */
export class UnexpectedResponse extends ApiError {
  override name = "UnexpectedResponse";
  declare readonly code: "unexpected_response";
  readonly statusText;

  constructor({ status, statusText, headers }: Response, detail: string, body?: unknown) {
    super({ code: "unexpected_response", status, detail, fields: {}, body, headers });
    this.statusText = statusText;
  }
}

/** No whole answer came. A write may or may not have happened. */
export class TransportError extends Error {
  /** Of an idempotent write. To learn the outcome, repeat the call with it. */
  idempotencyKey: string | undefined;
  override name = "TransportError";
}

/** No connection was made, so the server saw nothing. A browser does not tell, and gives `TransportError`. */
export class Unreachable extends TransportError {
  override name = "Unreachable";
}

/** The server did not answer in time. */
export class TimedOut extends TransportError {
  override name = "TimedOut";
}

/** A value that cannot be sent or read. The caller sees `InvalidInput` or `UnexpectedResponse`. */
export class BadValue extends Error {
  readonly field;

  constructor(field: string, message: string) {
    super(message);
    this.field = field;
  }
}
