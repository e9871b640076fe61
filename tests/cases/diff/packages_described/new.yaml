capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  packages: {license: apache-2.0, authors: [Acme]}
capabilities:
  books.get: {summary: Get a book., access: public}
