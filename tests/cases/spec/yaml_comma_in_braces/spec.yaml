capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Isbn: {type: string, doc: Thirteen digits, no hyphens.}
  Index: {type: map<string, integer>}
capabilities: {}
