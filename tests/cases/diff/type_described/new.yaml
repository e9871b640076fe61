capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book: {fields: {title: string}, columns: [title]}
  Isbn: {type: string, doc: Thirteen digits.}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    output: Book
  books.find: {summary: Another., access: public, input: {isbn: Isbn}}
