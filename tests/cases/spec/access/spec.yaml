capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
permissions:
  books.read: See books.
  public: Anyone.
  books write:
roles:
  clerk: [books.raed, books.read, books.read]
  guest: books.read
capabilities:
  books.get: {summary: Get., access: book.read}
  books.add: {summary: Add.}
  books.list: {summary: List., permission: books.read}
  books.find:
