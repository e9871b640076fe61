# Every feature of the language, and the names and texts that generators get wrong.
capsmith: 1

service:
  name: workshop
  version: 1.10
  summary: Echo what it is given, """ and */ and \n and {{ too.
  prefix: /v1
  handlers: workshop.handlers

permissions:
  bench.use: Use the bench.
  bench.clear: Clear the bench.

roles:
  apprentice: [bench.use]
  master: [bench.use, bench.clear]

types:
  Answer: {enum: [YES, NO]}
  Level: {enum: [1, 2, 3]}
  Code: {type: string, pattern: '^[a-z]{2,4}$'}
  Any: {fields: {from: string}}
  BaseModel: {fields: {class: integer}}
  List: {type: list<Any>}
  Tree:
    doc: 'A type that contains itself. """ */ \ {{ x }}'
    fields:
      label: string
      children: {type: list<Tree>, default: []}
      twin: {type: optional Tree, wire: Twin-Tree}
  Nest: {type: list<Nest> | integer}
  Circle: {fields: {radius: number}}
  Square: {fields: {side: integer}}
  Shape: {union: {circle: Circle, square: Square}, tag: kind}
  Wheel: {union: {round: Circle}, tag: Wheel-Kind}
  Loose: {open: true, fields: {known: string}}
  Stamped:
    extends: Tree
    fields:
      at: {type: datetime, default: '2027-01-01T00:00:00Z'}
  Values:
    fields:
      text: optional string
      maybe: optional string | null
      count: optional integer
      wide: {type: optional integer, format: int64}
      ratio: optional number
      flag: optional boolean
      day: optional date
      moment: optional datetime
      id: optional uuid
      blob: optional bytes
      anything: optional json
      answer: optional Answer
      level: optional Level
      code: optional Code
      either: optional integer | string
      tags: {type: optional list<string>, uniqueItems: true, maxItems: 5}
      scores: optional map<integer>
      tree: optional Tree
      nest: optional Nest
      shape: optional Shape
      wheel: optional Wheel
      loose: optional Loose
      stamped: optional Stamped
  Names:
    fields:
      from: optional string
      class: optional string
      default: optional string
      json: optional string
      schema: optional string
      help: optional string
      token: optional string
      model_config: optional string
      self: optional string
      timeout: optional integer
      userId: optional string
      list: optional List
      base: optional BaseModel
  Note:
    fields:
      title: string
      pinned: {type: boolean, default: false}

errors:
  too_hot: {status: 409, doc: The glue is too hot., fields: {degrees: integer, advice: optional string}}
  slow_down: {status: 429, fields: {wait: {type: integer, in: header, wire: Retry-After}}}

capabilities:
  echo.values:
    summary: Return the values as they came.
    access: bench.use
    effect: read
    input: Values
    output: Values
    examples:
      - {input: {count: 9223372036854775807, maybe: null}, output: {count: 9223372036854775807}}

  echo.names:
    summary: Return fields whose names are taken in some language.
    doc: 'Ends a comment */ or a string """ with a backslash \ or {{ a template }}.'
    access: bench.use
    effect: read
    input: Names
    output: Names

  echo.located:
    summary: Return inputs from the path, the query and the headers.
    access: bench.use
    http: GET /echo/{name}/{number}.json
    input:
      name: string
      number: integer
      tags: optional list<string>
      sizes: {type: optional list<integer>, explode: false}
      day: optional date
      flag: optional boolean
      answer: {type: Answer, default: NO}
      trace: {type: optional string, in: header, wire: X-Trace}
    output: json

  echo.patch:
    summary: Tell which fields were sent.
    access: bench.use
    http: PATCH /echo/{name}
    input: {name: string, text: optional string, maybe: optional string | null}
    output: list<string>

  echo.list:
    summary: Take a list as the whole body.
    access: bench.use
    http: PUT /echo/list
    input:
      items: {type: list<integer>, in: body}
    output: list<integer>

  echo.form:
    summary: Take a form.
    access: bench.use
    http: POST /echo/form
    encoding: form
    input: {text: string, count: optional integer, tags: optional list<string>, note: optional Note}
    output: json

  echo.headed:
    summary: Answer with a header.
    access: bench.use
    http: GET /headed
    input: {tag: string}
    output:
      fields:
        etag: {type: string, in: header, wire: ETag}
        length: integer

  files.put:
    summary: Take a file as the whole body.
    access: bench.use
    http: PUT /files/{key}
    input:
      key: string
      content: {type: file, in: body}
    output: {fields: {name: string, media_type: string, size: integer}}

  files.get:
    summary: Give a file back.
    access: bench.use
    http: GET /files/{key}
    input: {key: string}
    output: file

  files.attach:
    summary: Take files and text as multipart.
    access: bench.use
    http: POST /files
    encoding: multipart
    input: {title: string, files: list<file>}
    output: json

  count.events:
    summary: Count, as server-sent events.
    access: bench.use
    http: GET /count/events
    input:
      to: {type: optional integer, doc: 'Without it, the count never ends.'}
      fail_at: optional integer
    output: stream<integer>
    errors: [too_hot]

  count.lines:
    summary: Count, as NDJSON.
    access: bench.use
    http: GET /count/lines
    framing: ndjson
    input: {to: optional integer, fail_at: optional integer}
    output: stream<Square>
    errors: [too_hot]

  count.running:
    summary: Tell how many counts are under way.
    access: public
    http: GET /count/running
    output: integer

  count.pages.list:
    summary: Count by the page.
    access: bench.use
    http: GET /count/pages
    input: {to: integer}
    output: page<Square>

  bench.whoami:
    summary: Show the caller.
    access: authenticated
    http: GET /whoami
    output: {fields: {subject: string, tenant: string | null}}

  bench.shelf:
    summary: Name the caller's tenant.
    access: bench.use
    tenant: required
    http: GET /shelf
    output: string

  bench.clear:
    summary: Forget every file.
    access: bench.clear
    http: DELETE /bench

  bench.local:
    summary: Answer on the command line only.
    access: public
    surfaces: [cli]
    output: string

  bench.wait:
    summary: Block for a while.
    access: public
    http: GET /wait
    input: {seconds: {type: number, minimum: 0, maximum: 60}}
    output: number

  bench.fail:
    summary: Go wrong in a chosen way.
    access: bench.use
    input:
      how: {enum: [declared, header, undeclared, crash, wrong_output, extra_output, exit]}
      password: {type: optional string, secret: true}
    output: Note
    errors: [too_hot, slow_down]
