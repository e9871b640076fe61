# What the bookshop and the workshop leave out.
capsmith: 1

service:
  name: awkward
  version: '3'
  summary: '<b>Bold</b> | [link](https://example.com) *claims*'
  doc: |
    # Not a heading
    <script>alert(1)</script> ![tracker](https://example.com/a.png) but **bold** and `<code>` stay.
    ```
    never closed
  url: https://api.example.com/base
  auth: {header: X-API-Key}
  errors: [busy]

permissions:
  all: 'Anything | everything.'

types:
  Ping: {fields: {pong: optional Pong}}
  Pong: {fields: {pings: list<Ping>}}
  Secret: {type: string, secret: true, deprecated: Use a key.}
  Bag: {open: true, fields: {id: string}}

errors:
  busy: {status: 503, fields: {wait: {type: optional integer, in: header, wire: Retry-After}}}
  gone: {status: 404, doc: 'It is <gone> | lost.'}

capabilities:
  things.get:
    summary: 'Get | <i>one</i>.'
    deprecated: Use things.list.
    access: all
    http: GET /things/{id}
    input:
      id: string
      tags: list<string>
      sizes: {type: list<integer>, minItems: 1, explode: false}
      filter: {type: optional string, wire: 'filter[name]', doc: "Two\nlines | and a bar."}
      filter_name: optional string
    output: Ping
    errors: [gone]

  things.remove:
    summary: Remove one.
    access: all
    http: DELETE /things/{key}
    input: {key: integer}

  things.put:
    summary: Put one.
    access: public
    tenant: required
    http: PUT /things/{id}
    input: Bag
    output: Pong | null

  things.upload:
    summary: Upload.
    access: all
    encoding: multipart
    input: {cover: optional file, pages: list<file>, about: Ping, secret: Secret}
    output:
      fields:
        etag: {type: string, in: header, wire: ETag}
        content: {type: file, in: body}

  things.maybe:
    summary: Give a file or nothing.
    access: all
    output: file | null

  things.anything:
    summary: Stream anything.
    access: all
    framing: ndjson
    output: stream<json>

  things.local:
    summary: Stay off HTTP.
    access: all
    surfaces: [mcp]
    output: {fields: {only_for_tools: string}}
