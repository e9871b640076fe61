capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Count: {type: integer, format: int64}
capabilities:
  books.count: {summary: Count., access: public, input: {from: Count}, output: Count}
