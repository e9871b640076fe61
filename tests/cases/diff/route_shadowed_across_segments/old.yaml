capsmith: 1
service: {name: shop, version: '1', summary: Sell.}
capabilities:
  files.get: {summary: Show a file., access: public, http: 'GET /files/{path=**}', input: {path: string}}
