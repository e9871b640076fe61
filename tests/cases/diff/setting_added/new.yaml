capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  url: https://api.example.com
capabilities:
  books.get:
    summary: Get a book.
    access: public
