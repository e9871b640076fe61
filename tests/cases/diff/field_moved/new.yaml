capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input:
      title: {type: string, in: query}
      tags: {type: list<string>, in: query, explode: false}
    output:
      fields:
        etag: {type: string, in: header}
