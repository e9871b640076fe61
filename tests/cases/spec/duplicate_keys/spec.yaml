capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Book: {fields: {id: string, id: integer}}
  Book: string
capabilities: {}
