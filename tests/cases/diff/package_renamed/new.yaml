capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  packages: {python: {name: acme-books}, typescript: {name: '@acme/books'}}
capabilities:
  books.get: {summary: Get a book., access: public}
