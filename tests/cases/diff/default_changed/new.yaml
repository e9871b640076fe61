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
      pin: {type: string, secret: true, default: xyz}
      options: {type: json, default: {wrap: true}}
      weight: {type: number, default: 1.0}
  Count: {type: integer, default: 2}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
