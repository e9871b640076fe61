// The shared client, set up for a page that a person watches.

import { Connection } from "../client/connection.js";
import { parse } from "./json.js";

/** Where the service is mounted, with a final slash. */
export const root = new URL("../../../../", import.meta.url).href;

/** The person decides how long to wait, and whether to try again. Without `auth`, answers may be cached. */
export function connect(auth, token, transport = fetch) {
  const settings = {
    // The page's Content-Security-Policy keeps a redirect within the origin.
    redirect: "follow",
    // Otherwise a 401 under this scheme makes the browser open a password box of its own.
    credentials: auth?.scheme === "basic" ? "omit" : "same-origin",
    cache: auth ? "no-store" : "default",
  };
  const send = (url, init) => transport(url, { ...init, ...settings });
  return new Connection(auth, parse, { url: root, token, retries: 0, timeoutMs: Infinity, fetch: send });
}

/** One of the Cockpit's own documents. */
export const getJson = async (path, connection = connect()) =>
  (await connection.call({ method: "GET", path, effect: "read" }, {})).value;
