capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
permissions: {read: See books., manage: Change books.}
roles: {clerk: [manage, read]}
errors:
  gone: {status: 404}
  busy: {status: 503}
types:
  Book: {fields: {format: Format, title: null | string}}
  Format: {enum: [ebook, paper]}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    surfaces: [mcp, cli, http]
    input: Book
    errors: [busy, gone]
