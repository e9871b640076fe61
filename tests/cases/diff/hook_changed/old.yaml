capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  sign_out: books.get
capabilities:
  books.get:
    summary: Get a book.
    access: public
