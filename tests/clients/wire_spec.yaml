# The capabilities that wire_cases.yaml calls: bindings of the kinds that other people's APIs have.
capsmith: 1
service: {name: keyed, version: '1', summary: Wires., auth: {header: X-API-Key}}
types:
  Settings:
    fields:
      colour: {type: string, default: red}
      size: optional integer
  Anything: {open: true, fields: {q: optional string}}
  Names: {open: true, fields: {names: {type: optional list<string>, in: body}}}
  Delta: {fields: {delta: string}}
errors:
  unchanged: {status: 304, fields: {etag: {type: optional string, in: header}}}
  too_hot: {status: 409, fields: {degrees: integer}}
capabilities:
  wire.patch:
    summary: Change some fields.
    access: public
    http: PATCH /things/{id}
    media_type: application/merge-patch+json
    input:
      id: string
      mode: {type: string, default: fast}
      note: optional string | null
      count: {type: optional integer, format: int64}
      settings: optional Settings
      picture: optional file
  wire.search:
    summary: Search.
    access: public
    http: GET /things?beta=true
    input:
      page_size: {type: optional integer, wire: 'page[size]'}
      filter: {type: optional Settings, style: brackets}
      states: {type: list<string>, default: [open]}
      ids: {type: optional list<string>, explode: false}
      others: {type: optional map<string | list<string>>, style: flat}
      langs: {type: optional list<string>, in: header, wire: X-Languages}
  wire.measure:
    summary: Send numbers everywhere.
    access: public
    http: POST /measures/{id}
    input:
      id: number
      scale: {type: optional list<number>, in: query}
      weight: {type: optional number, in: header, wire: X-Weight}
      readings: optional map<list<number | string>>
  wire.open: {summary: Take any keys., access: public, http: GET /open, input: Anything}
  wire.replace:
    summary: Take a list as the body.
    access: public
    http: PUT /list
    input: Names
  wire.form:
    summary: Post a form.
    access: public
    http: POST /form
    encoding: form
    input:
      to: {type: string, wire: To}
      extra: optional json
      ids: {type: optional list<integer>, explode: false}
      amount: optional number
      settings: {type: optional Settings, style: brackets}
  wire.attach:
    summary: Post parts.
    access: public
    http: POST /parts
    encoding: multipart
    input:
      title: optional string
      settings: optional Settings | null
      rows: optional list<Settings>
      files: optional list<file>
  wire.upload:
    summary: Put a file.
    access: public
    http: PUT /file
    media_type: image/png
    input: {content: {type: file, in: body}}
  wire.text: {summary: Answer with text., access: public, http: GET /text, output: string, errors: [too_hot]}
  wire.count:
    summary: Answer in the headers too.
    access: public
    http: GET /count
    output:
      fields:
        found: {type: optional list<string>, in: body}
        total: {type: integer, format: int64, in: header, wire: X-Total}
        tag: {type: optional string, in: header, wire: X-Tag}
        warnings: {type: optional list<string>, in: header, wire: X-Warnings}
  wire.shorten:
    summary: Answer with a redirect.
    access: public
    http: GET /short
    status: 302
    output: {fields: {location: {type: string, in: header}}}
  wire.poll: {summary: Answer with 304., access: public, http: GET /poll, output: string, errors: [unchanged]}
  wire.download: {summary: Get a file., access: public, http: GET /file, output: file}
  wire.events: {summary: Send events., access: public, http: GET /events, output: stream<json>}
  wire.lines: {summary: Send lines., access: public, http: GET /lines, output: stream<json>, framing: ndjson}
  wire.amend:
    summary: Take either kind of patch.
    access: public
    http: PATCH /amend
    media_type: [application/merge-patch+json, application/json-patch+json]
    input: {change: {type: map<json> | list<json>, in: body}}
  wire.picture:
    summary: Put a file of one of several types.
    access: public
    http: PUT /picture
    media_type: [application/pdf, image/*]
    input: {content: {type: file, in: body}}
  wire.note:
    summary: Put text.
    access: public
    http: PUT /note
    media_type: text/markdown
    input: {text: {type: string, in: body}}
  wire.box: {summary: Span segments., access: public, http: 'GET /v1/{name=shelves/*/boxes/*}:open', input: {name: string}}
  wire.blob: {summary: Span any segments., access: public, http: 'GET /blobs/{+key}', input: {key: string}}
  wire.several: {summary: Take a list in the path., access: public, http: 'GET /several/{ids}', input: {ids: list<string>}}
  wire.report:
    summary: Answer in several media types.
    access: public
    http: GET /report
    produces: [application/json, text/csv, image/*]
    output: Settings
  wire.log:
    summary: Answer with text alone.
    access: public
    http: GET /log
    produces: text/plain
    output: {fields: {text: {type: string, in: body}, tag: {type: optional string, in: header, wire: X-Tag}}}
  wire.deltas: {summary: Send typed events., access: public, http: GET /deltas, output: stream<Delta>}
  wire.once:
    summary: Take an idempotency key in a header that the spec declares.
    access: public
    http: POST /once
    idempotent: true
    input: {key: {type: optional string, in: header, wire: Idempotency-Key}}
