capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  packages: {license: MIT}
capabilities:
  books.get: {summary: Get a book., access: public}
