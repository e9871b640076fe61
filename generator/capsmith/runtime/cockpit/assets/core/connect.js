// The shared client, set up for a page that a person watches.

import { Connection } from "../client/connection.js";
import { parse } from "./json.js";

/** Where the service is mounted, with a final slash. */
export const root = new URL("../../../../", import.meta.url).href;

const TENANT = `cockpit tenant ${root}`;

/** The one that a member of several acts for in this tab, or null. */
export const chosenTenant = () => sessionStorage.getItem(TENANT);

export const keepTenant = (id) => (id ? sessionStorage.setItem(TENANT, id) : sessionStorage.removeItem(TENANT));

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
  const headers = token && chosenTenant() ? { "acting-tenant": encodeURIComponent(chosenTenant()) } : {};
  const options = { url: root, token, headers, retries: 0, timeoutMs: Infinity, fetch: send };
  return new Connection(auth, parse, options);
}

/** One of the Cockpit's own documents. */
export const getJson = async (path, connection = connect()) =>
  (await connection.call({ method: "GET", path, effect: "read" }, {})).value;
