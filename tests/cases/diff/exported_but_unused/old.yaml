capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Event: {fields: {id: uuid, note: string, place: {fields: {city: string}}}}
  Kind: {enum: [sold, lost]}
  Report: {fields: {count: integer, age: integer}}
  Code: {type: string, minLength: 3}
  Old: {fields: {id: uuid}}
errors:
  sold_out: {status: 409, doc: None is left., fields: {isbn: string}}
  closed: {status: 409, doc: The shop is closed.}
capabilities:
  books.ping: {summary: Answer., access: public}
  books.count: {summary: Count., access: public, surfaces: [cli], output: Report}
