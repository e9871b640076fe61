capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Volume:
    fields:
      format: {enum: [paper, ebook]}
      sequel: optional Volume
capabilities:
  books.get:
    summary: Get a book.
    access: public
    output: list<Volume>
