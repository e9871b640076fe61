capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Item: {fields: {id: uuid}}
  Book: {extends: Item}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    output: Book
