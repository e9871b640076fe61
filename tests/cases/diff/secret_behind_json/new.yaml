capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Card: {fields: {number: {type: string, secret: true}}}
capabilities:
  orders.place: {summary: Order., access: public, input: {card: map<json> | Card, spare: Card | map<json>}}
