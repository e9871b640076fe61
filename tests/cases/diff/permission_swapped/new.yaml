capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
permissions: {read: See books., manage: Change books., prices: Set prices.}
roles: {guest: [read], clerk: [read, manage, prices]}
capabilities:
  books.list: {summary: List., access: manage}
  books.price: {summary: Price., access: prices}
