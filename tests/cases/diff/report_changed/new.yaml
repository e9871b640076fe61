capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  stock.check:
    summary: Check the stock.
    access: public
    output: {fields: {passed: {type: boolean, display: verdict}}}
