capsmith: 2
service:
  name: Book Shop
  sumary: Sell books.
  prefix: api
  handlers: shop.import
  url: example.com
  auth: baerer
  tenant: yes
  errors: [gone]
  x-owner: ignored
capabilites: {}
