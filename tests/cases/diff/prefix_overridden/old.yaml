capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books., prefix: /v1}
capabilities:
  books.get: {summary: Get a book., access: public, prefix: /}
  books.list: {summary: List books., access: public}
  books.count: {summary: Count books., access: public}
