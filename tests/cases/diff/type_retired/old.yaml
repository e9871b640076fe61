capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Isbn: {type: string, minLength: 13}
  Unused: {fields: {id: uuid}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {isbn: Isbn}
