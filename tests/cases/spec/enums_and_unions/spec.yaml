capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Empty: {enum: []}
  Mixed: {enum: [a, 1, true, a]}
  Nullable: {enum: [a, null]}
  Toned: {enum: [open, shut], tones: {opne: good, shut: red}}
  Card: {fields: {method: string}}
  Payment: {union: {card: Card, cash: Toned, coupon: Coupon}, tag: method}
  Untagged: {union: {card: Card}}
  Row: {fields: {id: string}, columns: [id, title], key: ID}
capabilities: {}
