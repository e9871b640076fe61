capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.get:
    summary: Get: one book
