capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell good books.
groups: {books: The catalogue.}
permissions: {read: Look.}
capabilities:
  books.get:
    summary: Get a book.
    access: public
