capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.update:
    summary: Do it.
    access: public
    http: PATCH /books/{key}
    input:
      key: {type: string, secret: true}
      copies: {type: integer, default: 1}
      x-trace: {type: string, in: header}
