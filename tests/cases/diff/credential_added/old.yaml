capsmith: 1
service: {name: shop, version: '1', summary: Sell., credentials: {}}
capabilities:
  books.count: {summary: Count the books., access: authenticated, output: integer}
