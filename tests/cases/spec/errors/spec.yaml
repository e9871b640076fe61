capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
errors:
  not_found: {status: 404}
  BookGone: {status: 200}
  busy:
    status: 503
    fields:
      title: string
      wait: {type: integer, in: query}
capabilities:
  books.get:
    summary: Do it.
    access: public
    errors: [bussy, not_found]
