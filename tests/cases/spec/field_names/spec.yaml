capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Item: {fields: {id: string}, open: true}
  User:
    extends: Item
    open: false
    fields:
      id: integer
      userId: string
      user_id: string
      mail: {type: string, wire: email}
      email: string
      名前: string
  user: string
capabilities: {}
