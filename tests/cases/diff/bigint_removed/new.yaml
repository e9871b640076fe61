capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Count: {type: integer}
capabilities:
  books.count: {summary: Count., access: public, input: {from: Count}, output: Count}
