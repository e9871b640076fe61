// OpenTelemetry's context, for a program that uses it.
interface OpenTelemetry {
  context?: { active(): unknown };
  propagation?: { inject(context: unknown, carrier: Headers, setter: typeof SETTER): void };
}

// Where every 1.x copy of @opentelemetry/api finds the SDK. Importing it would make it every user's dependency.
const REGISTERED = Symbol.for("opentelemetry.js.api.1");
const SETTER = {
  set(headers: Headers, name: string, value: string) {
    if (!headers.has(name)) headers.set(name, value);
  },
};

/** Adds `traceparent`, and whatever else the configured propagators carry. */
export function addTraceHeaders(headers: Headers, origin: string) {
  const world = globalThis as { [REGISTERED]?: OpenTelemetry; location?: { origin: string } };
  const { context, propagation } = world[REGISTERED] ?? {};
  // From a browser, another origin may refuse a request for a header that it does not expect.
  if (context && (world.location?.origin ?? origin) === origin) propagation?.inject(context.active(), headers, SETTER);
}
