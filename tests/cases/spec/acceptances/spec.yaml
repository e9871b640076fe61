capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
accept:
  FIELD_REMOVED: Nobody uses it.
  FIELD_REMOVED-0123456789:
capabilities: {}
