capsmith: 1

service:
  name: depot
  version: 1.2.3
  summary: Something of every kind that a command line must take or show.
  handlers: depot.handlers

groups:
  parcels: Track parcels.

permissions:
  read: Look.
  write: Change.

roles:
  visitor: [read]
  keeper: [read, write]

types:
  State:
    enum: [waiting, shipped, lost]
    tones: {shipped: good, lost: bad}
  Parcel:
    key: id
    columns: [id, state, grams, note, seen_at]
    fields:
      id: string
      state: State
      grams: integer
      note: string
      seen_at: {type: datetime, display: age}
      shelf: string
  Size:
    fields: {width: integer, height: optional integer}
  Tick:
    fields: {count: integer, text: string}

errors:
  parcel_lost: {status: 404, doc: Nobody knows where it is., fields: {last_seen: list<Parcel>}}

capabilities:
  echo.fields:
    summary: Answer with the input.
    access: read
    effect: read
    http: POST /echo/{id}
    input:
      id: string
      note: optional string | null
      count: {type: optional integer, minimum: 1}
      ratio: optional number
      fragile: optional boolean
      day: optional date
      state: optional State
      states: optional list<State>
      tags: optional list<string>
      size: optional Size
      sizes: optional list<Size>
      values: optional map<json>
      stock: optional map<integer>
      anything: optional json
      letter: {type: optional string, display: long_text}
      seal: optional bytes
      old: {type: optional string, deprecated: Use --note.}
      postCode: optional string
      floors: optional boolean | list<integer>
      content: optional string | list<Size>
    output: json
    examples:
      - input: {id: '-1', note: it's, fragile: false, tags: [a, b], size: {width: 2}, anything: '3', states: []}
        output: {id: '-1'}
  echo.names:
    summary: Fields with the names of options.
    access: read
    input:
      json: optional string
      help: optional string
      token: optional string
      input: optional string
      from: optional string
      cache: optional boolean
    output: json
  echo.secret:
    summary: Say how long a secret is.
    access: read
    input: {password: {type: string, secret: true}}
    output: integer
  echo.caller:
    summary: Say who calls.
    cli: whoami
    access: authenticated
    output: json
  parcels.list:
    summary: List parcels.
    access: read
    http: GET /parcels
    output: page<Parcel>
  parcels.report:
    summary: Show a parcel among the others.
    access: read
    http: GET /parcels/report
    input: {note: {type: string, default: Keep dry.}}
    output:
      fields:
        heaviest: Parcel
        warnings: list<string>
        others: list<Parcel>
        by_shelf: map<Size>
        changes: {type: string, display: diff}
        extra: json
  parcels.find:
    summary: Fail in the way that is asked for.
    access: read
    input: {how: {enum: [lost, crash]}}
    errors: [parcel_lost]
  parcels.remove:
    summary: Remove a parcel.
    access: write
    http: DELETE /parcels/{id}
    input: {id: {type: string, maxLength: 10}}
  parcels.scans.watch:
    summary: Tick, and after the first tick wait for a file to exist.
    access: read
    input: {times: optional integer, gate: optional string, fail: {type: boolean, default: false}}
    output: stream<Tick>
    errors: [parcel_lost]
  files.copy:
    summary: Answer with the file.
    access: write
    http: POST /files
    encoding: multipart
    input: {file: file, rename: optional string}
    output: file
