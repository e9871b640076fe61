capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Format: {enum: [paper]}
  State: {enum: [new]}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {format: Format}
    output: State
