capsmith: 1
service: {name: shop, version: '1', summary: Sell.}
capabilities:
  reports.get: {summary: Show the report., access: public, output: string, produces: [application/json, text/csv]}
