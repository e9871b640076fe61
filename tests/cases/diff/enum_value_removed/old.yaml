capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Format: {enum: [paper, audio]}
  State: {enum: [new, worn]}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {format: Format}
    output: State
