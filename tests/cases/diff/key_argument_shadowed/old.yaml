capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.add:
    summary: Add a book.
    access: public
    input: {title: string}
    idempotent: true
