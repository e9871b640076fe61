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
  shelves.get: {summary: Another., access: public, http: 'GET /shelves/{id}', input: {id: integer}}
  books.top: {summary: Another., access: authenticated, http: GET /books/top}
  shelves.top: {summary: Another., access: authenticated, http: GET /shelves/top}
