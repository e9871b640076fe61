capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books., tenant: required}
capabilities:
  books.add: {summary: Add., access: authenticated}
  books.list: {summary: List., access: authenticated}
