capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
permissions: {read: See books.}
capabilities:
  books.get:
    summary: Get a book.
    access: public
