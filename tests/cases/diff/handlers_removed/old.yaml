capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books., handlers: shop.handlers}
capabilities:
  books.add: {summary: Add., access: authenticated}
