capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
capabilities:
  books.get:
    summary: Get a book.
    access: public
    http: GET /books
    input: {kind: optional string}
  pens.add: {summary: Another., access: public, http: POST /pens}
