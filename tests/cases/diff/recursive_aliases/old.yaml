capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Tree: list<Tree>
  Forest: list<list<Forest>>
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {tree: Tree}
