capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Event: {fields: {id: uuid, tag: optional string, place: {fields: {city: integer}}}}
  Kind: {enum: [sold]}
  Report: {fields: {count: integer, total: integer}}
errors:
  sold_out: {status: 409, doc: None is left.}
capabilities:
  books.ping: {summary: Answer., access: public}
  books.count: {summary: Count., access: public, surfaces: [cli], output: Report}
