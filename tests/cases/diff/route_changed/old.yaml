capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
capabilities:
  books.get:
    summary: Get a book.
    access: public
    http: GET /books/{id}
    input: {id: string}
  books.count: {summary: Another., access: public, surfaces: [cli], http: GET /count}
