capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book:
    fields:
      pin: Pin
      spare_pins: list<Pin>
      note: {type: string, secret: true}
  Pin: {type: string, secret: true}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
    output: Book
