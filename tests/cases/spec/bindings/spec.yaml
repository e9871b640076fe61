capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Book: {fields: {title: string}}
capabilities:
  a.query:
    summary: Do it.
    access: public
    http: GET /query
    input:
      book: Book
      note: string | null
  a.body:
    summary: Do it.
    access: public
    input:
      one: {type: list<Book>, in: body}
      two: {type: Book, in: body}
      three: string
  a.header:
    summary: Do it.
    access: public
    input:
      key: {type: string, in: header, wire: Authorization}
      size: {type: integer, in: header, wire: Content-Length}
      odd: {type: string, in: header, wire: a b}
  a.form:
    summary: Do it.
    access: public
    encoding: form
    input:
      cover: file
      note: string | null
  a.status:
    summary: Do it.
    access: public
    status: 204
    framing: ndjson
    output: Book
  a.head:
    summary: Do it.
    access: public
    http: HEAD /head
    output: Book
  a.list:
    summary: Do it.
    access: public
    input: list<Book>
  a.wrapped:
    summary: Do it.
    access: public
    input:
      fields: {title: string}
  a.page:
    summary: Do it.
    access: public
    input: {limit: integer}
    output: page<Book>
  a.nowhere:
    summary: Do it.
    access: public
    surfaces: []
  a.typo:
    summary: Do it.
    access: public
    surfaces: [htpp]
