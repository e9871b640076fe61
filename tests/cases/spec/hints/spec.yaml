capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Book:
    fields:
      isbn: string
      listed: boolean
      state: {enum: [new, used]}
      pin: {type: string, secret: true}
      notes: {type: map<json>, schema_from: {call: books.get}}
    actions:
      - {call: books.sett}
      - {call: books.local}
      - {call: books.set, input: {isbm: isbn, title: isbn.digits}}
      - {call: books.set, input: {title: pin}, ask: {isbn: isbn}}
      - {call: books.set, when: {state: old, listed: maybe, gone: true}}
      - {call: books.set, switch: isbn}
      - {call: books.set, switch: listed}
      - {call: books.get, input: {isbn: listed}, switch: listed}
capabilities:
  books.get: {summary: Show., access: public, http: 'GET /books/{isbn}', input: {isbn: string}, output: Book}
  books.local: {summary: Dust., access: public, surfaces: [cli]}
  books.set:
    summary: Change.
    access: public
    input:
      isbn: {type: string, blank: all books}
      title: {type: optional string, schema_from: {call: books.get, field: shema}}
  books.print:
    summary: Print.
    access: public
    input:
      options: {type: json, schema_from: {call: books.get}}
      more: {type: json, schema_from: {call: books.set}}
