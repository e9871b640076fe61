capsmith: 1
service: {name: shop, version: '1', summary: Sell.}
capabilities:
  files.get: {summary: Show a file., access: public, http: 'GET /files/{path=**}', input: {path: string}}
  files.history: {summary: List changes., access: public, http: 'GET /files/{path=**}/history', input: {path: string}}
  users.get: {summary: Show a user., access: public, http: 'GET /users/{path=**}', input: {path: string}}
