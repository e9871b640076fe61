capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.price:
    summary: Price.
    access: public
    input:
      cents: {type: decimal, scale: 4}
      low: {type: decimal, minimum: 9.5}
      same: {type: decimal, maximum: 1.5}
      tiny: {type: decimal, maximum: 0.10000000000000000001}
      float: number
      text: string
