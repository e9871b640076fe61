capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
errors: {unchanged: {status: 304}}
capabilities:
  books.put:
    summary: Put a book.
    access: public
    input: {title: string, held: {type: optional string, in: header, wire: If-None-Match}}
    max_body: 1 GiB
