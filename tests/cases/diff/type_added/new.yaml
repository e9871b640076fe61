capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Item: {fields: {id: uuid}}
  Book: {extends: Item, fields: {title: string}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
    output: Book
