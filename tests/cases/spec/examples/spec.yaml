capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Card: {fields: {number: string}}
  Payment: {union: {card: Card}, tag: method}
errors:
  gone: {status: 404}
capabilities:
  orders.place:
    summary: Do it.
    access: public
    input:
      quantity: {type: integer, minimum: 1}
      payment: optional Payment
    output: {fields: {id: uuid, total: integer}}
    examples:
      - input: {quantity: 0}
        output: {id: seven, totl: 3}
      - input: {payment: {method: crad}}
      - input: {quantity: 1}
        error: gone
      - input: {quantity: none}
        error: invalid_input
      - {input: {quantity: 1}, output: {}, error: forbidden}
  orders.clear:
    summary: Do it.
    access: public
    examples: [{output: 1}]
