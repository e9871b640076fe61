capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books., prefix: /v2}
capabilities:
  books.get: {summary: Get a book., access: public, prefix: /}
  books.list: {summary: List books., access: public, prefix: /v1}
  books.count: {summary: Count books., access: public, prefix: /old}
