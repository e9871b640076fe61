capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  a.read: {summary: A., access: public, http: GET /a, idempotent: true}
  a.stream: {summary: A., access: public, output: stream<string>, idempotent: true}
  a.page: {summary: A., access: public, output: page<string>, idempotent: true}
  a.number:
    summary: A.
    access: public
    idempotent: true
    input: {key: {type: integer, in: header, wire: Idempotency-Key}}
