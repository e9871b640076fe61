capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.add: {summary: Add., access: public, input: {blurb: {type: string, display: long_text}}}
  keys.add: {summary: Add., access: public, input: {key: {type: string, secret: true}}}
