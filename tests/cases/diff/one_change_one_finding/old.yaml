capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
errors:
  gone: {status: 410, fields: {since: date}}
capabilities:
  books.find: {summary: Find., access: public, effect: read, http: GET /books, input: {title: string}}
  books.count: {summary: Count., access: public, http: GET /count, input: {tag: string}, errors: [gone]}
