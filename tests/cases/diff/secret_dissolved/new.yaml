capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Card: {fields: {number: {type: string, secret: true}}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {card: json}
