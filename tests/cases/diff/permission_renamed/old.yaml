capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
permissions: {manage: Change books.}
roles: {clerk: [manage], owner: [manage]}
capabilities:
  books.add: {summary: Add., access: manage}
  books.remove: {summary: Remove., access: manage}
