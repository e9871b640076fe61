capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Book: {deprecated: Use editions., fields: {title: string}}
capabilities:
  books.get: {summary: Get., access: public, output: Book}
