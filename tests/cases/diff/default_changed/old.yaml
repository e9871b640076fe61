capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book:
    fields:
      copies: Count
      shelves: Count
      pin: {type: string, secret: true, default: abc}
      options: {type: json, default: {wrap: 1}}
      weight: {type: number, default: 1}
  Count: {type: integer, default: 1}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
