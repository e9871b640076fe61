capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
errors:
  gone: {status: 404, fields: {since: {type: date}}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    errors: [gone]
