capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
permissions: {read: See books., manage: Change books.}
roles: {guest: [read], clerk: [read, manage]}
capabilities:
  books.get:
    summary: Get a book.
    access: authenticated
  books.add: {summary: Another., access: read}
