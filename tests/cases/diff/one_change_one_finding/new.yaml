capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
errors:
  gone: {status: 410}
capabilities:
  books.find: {summary: Find., access: public, effect: read, http: POST /books, input: {title: string}}
  books.count: {summary: Count., access: public, http: GET /count, input: {tag: list<string>}, errors: [gone]}
