capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  a.one:
    summary: Do it.
    access: public
    http: /books
  a.two:
    summary: Do it.
    access: public
    http: FETCH /books
  a.three:
    summary: Do it.
    access: public
    http: GET books
  a.four:
    summary: Do it.
    access: public
    http: GET /books/:isbn
  a.five:
    summary: Do it.
    access: public
    http: GET /books?tag={tag}
  a.six:
    summary: Do it.
    access: public
    http: GET /books/{isbn}
    input: {isbm: string}
  a.seven:
    summary: Do it.
    access: public
    http: GET /books/{id}
    input: {id: optional string}
  a.eight:
    summary: Do it.
    access: public
    http: GET /healthz
  a.nine:
    summary: Do it.
    access: public
    http: GET /a//b
