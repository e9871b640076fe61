capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  packages: {python: {name: acme-shop}}
capabilities:
  books.get: {summary: Get a book., access: public}
