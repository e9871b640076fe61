capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
capabilities:
  books.get:
    summary: Get a book.
    access: public
    timeout: 1h
  books.count:
    summary: Count the books.
    access: public
    timeout: 60
