capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Title: {type: string, maxLength: 200}
  Shelf: {fields: {name: Title, shelves: list<Shelf>}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Shelf
  books.find: {summary: Another., access: public, output: map<Title | null>}
