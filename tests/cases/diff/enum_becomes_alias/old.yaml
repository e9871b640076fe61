capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Format: {enum: [paper, ebook]}
  Book: {fields: {format: Format, others: list<Format>}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
    output: Book
