/** A failure to show, as an RFC 9457 document. One without a status never reached the service. */
export class Problem extends Error {
  constructor(document) {
    super(document.detail);
    this.document = document;
  }

  static at(field, message) {
    return new Problem({ title: "Not sent", detail: message, errors: [{ field, message }] });
  }

  static of(error) {
    return error instanceof Problem ? error : new Problem({ title: "Failed", detail: error.message });
  }
}
