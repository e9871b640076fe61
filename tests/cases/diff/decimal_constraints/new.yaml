capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.price:
    summary: Price.
    access: public
    input:
      cents: {type: decimal, scale: 2}
      low: {type: decimal, minimum: 10}
      same: {type: decimal, maximum: 1.50}
      tiny: {type: decimal, maximum: 0.1}
      float: decimal
      text: decimal
