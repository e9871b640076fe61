capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
permissions: {read: See books., manage: Change books.}
roles: {clerk: [read, manage]}
errors:
  gone: {status: 404}
  busy: {status: 503}
types:
  Format: {enum: [paper, ebook]}
  Book: {fields: {title: string | null, format: Format}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    errors: [gone, busy]
    input: Book
