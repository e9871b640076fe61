capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Token: {type: string, secret: true}
  Key: string
capabilities:
  keys.make: {summary: Make., access: authenticated, output: Key}
  keys.list: {summary: List., access: authenticated, output: page<Key>}
  keys.check: {summary: Check., access: authenticated, input: {key: Key}}
  tokens.make: {summary: Make., access: authenticated, output: string}
