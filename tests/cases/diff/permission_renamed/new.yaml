capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
permissions: {edit: Change books.}
roles: {clerk: [edit], owner: [edit]}
capabilities:
  books.add: {summary: Add., access: edit}
  books.remove: {summary: Remove., access: edit}
