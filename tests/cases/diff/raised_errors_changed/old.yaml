capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
errors:
  gone: {status: 404}
  busy: {status: 503}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    errors: [gone]
  books.list: {summary: Another., access: public}
