import { ApiError, BadValue, TransportError, UnexpectedResponse } from "../client/errors.js";

const UNSURE = "The change may have happened. Check before you send it again.";
const REPEATABLE = "The change may have happened. Send it again to find out: it will not be made twice.";

/** A failure to show, as an RFC 9457 document. One without a status never reached the service. */
export class Problem extends Error {
  constructor(document, unsure = false) {
    super(document.detail);
    this.document = document;
    this.unsure = unsure;
  }

  static of(error) {
    return error instanceof Problem ? error : new Problem(documentOf(error));
  }

  /** For a change whose answer was cut off. */
  static unsure({ status, detail, message }, hasKey) {
    return new Problem(
      { title: "No complete answer", status, detail: `${hasKey ? REPEATABLE : UNSURE}\n${detail ?? message}` },
      true,
    );
  }

  static cancelled(ofChange) {
    return new Problem(
      { title: "Cancelled", detail: ofChange ? UNSURE : "The transfer was stopped." },
      ofChange,
    );
  }
}

function documentOf(error) {
  const { field, message, status, detail, body } = error;
  if (error instanceof BadValue) return { title: "Not sent", detail: message, errors: [{ field, message }] };
  if (error instanceof UnexpectedResponse) return { title: "Unexpected answer", status, detail };
  if (error instanceof ApiError) return { ...body, status };
  if (!(error instanceof TransportError)) return { title: "Failed", detail: message };
  return { title: "No answer", detail: `The service cannot be reached. ${message}` };
}
