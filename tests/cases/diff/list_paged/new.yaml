capsmith: 1
service: {name: shop, version: '1', summary: Sell.}
capabilities:
  books.list:
    summary: List the books.
    access: public
    input: {page: optional integer}
    output: list<string>
    paging: {by: page, input: page}
