import { events } from "./index.js";

/** Compiles only if `type` narrows the event. */
export async function receive(body: string | Uint8Array, headers: Headers, secret: string[], options: events.VerifyOptions) {
  const event = await events.verify(body, headers, secret, options);
  if (event.type !== "invoice.paid") return event;
  const scan: Uint8Array | undefined = event.data.scan;
  return { ...event, data: { ...event.data, serial: `${event.data.serial}`, scan: scan && [...scan] } };
}
