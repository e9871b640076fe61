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
  books.rare: {summary: Another., access: authenticated, http: "GET /books?kind=rare"}
  books.beta: {summary: Another., access: authenticated, http: "GET /books?beta=true"}
  pens.sell: {summary: Another., access: authenticated, http: "POST /pens#sell"}
  pens.add: {summary: Another., access: public, http: POST /pens}
