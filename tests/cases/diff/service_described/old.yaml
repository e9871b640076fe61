capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
groups: {books: Books.}
permissions: {read: See.}
capabilities:
  books.get:
    summary: Get a book.
    access: public
