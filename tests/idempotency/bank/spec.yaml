capsmith: 1
service: {name: bank, version: '1', summary: Moves money once., handlers: bank.handlers}
permissions: {pay: Pay., audit: Audit.}
roles: {teller: [pay]}
types:
  Token: {type: string, secret: true}
errors:
  declined: {status: 402, fields: {tries: integer}}
  busy: {status: 429}
capabilities:
  pay.send:
    summary: Pay.
    access: pay
    http: POST /pay
    status: 201
    idempotent: true
    input: {name: string, how: {type: string, default: plain}, tags: optional map<string>}
    output: {fields: {id: integer}}
    errors: [declined, busy]
    examples: [{input: {name: example}}]
  pay.waiting:
    summary: Pay, from an async handler.
    access: pay
    http: POST /waiting
    idempotent: true
    input: {name: string}
    output: integer
  pay.slow:
    summary: Pay too late.
    access: pay
    http: POST /slow
    idempotent: true
    timeout: 1s
    input: {name: string}
  pay.token:
    summary: Trade a password for a token.
    access: public
    http: POST /token
    idempotent: true
    input: {name: string, password: {type: string, secret: true}}
    output: Token
  pay.stamp:
    summary: Stamp a file.
    access: pay
    http: POST /stamp/{name}
    idempotent: true
    max_body: 64 MiB
    input: {name: string, paper: {type: file, in: body}}
    output: file
  pay.own_header:
    summary: The spec declares the header.
    access: pay
    http: POST /own-header
    idempotent: true
    input: {name: string, key: {type: optional string, in: header, wire: Idempotency-Key}}
    output: string
  pay.own_field:
    summary: The spec has a field of that name.
    access: pay
    http: POST /own-field
    idempotent: true
    input: {name: string, idempotency_key: string}
    output: string
  pay.unprotected:
    summary: It has both, and is not idempotent.
    access: pay
    http: POST /unprotected
    input:
      name: string
      idempotency_key: optional string
      key: {type: optional string, in: header, wire: Idempotency-Key}
