capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.list: {summary: List., access: public, input: {}, output: page<string>}
  books.count: {summary: Count., access: public, input: {}, output: integer}
