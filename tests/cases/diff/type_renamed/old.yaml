capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book:
    fields:
      format: {enum: [paper, ebook]}
      sequel: optional Book
capabilities:
  books.get:
    summary: Get a book.
    access: public
    output: list<Book>
