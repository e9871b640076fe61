# Only `letters.write` has hints. Whatever else the Cockpit gets right here, it has derived.
capsmith: 1
service: {name: desk, version: '1', summary: Keep notes and options., handlers: desk}

types:
  Code: {type: string, pattern: '^[A-Z]{3}$', doc: Three capital letters.}
  Option:
    fields: {name: string, value: string, level: Level, workspace: string | null}
  Level: {enum: [site, workspace]}
  Note:
    fields:
      id: integer
      workspace: string
      title: string
      status: Status
      text: optional string | null
      revision: integer
  Status: {enum: [open, done]}
  NoteSummary:
    fields: {id: integer, workspace: string, title: string, status: Status}
  Card:
    fields: {id: integer, front: string, back: optional string, starred: boolean}
    actions: [{call: cards.replace, switch: starred}]
  Fault:
    fields: {field: string, message: string}
  Remark:
    fields: {file: string, line: integer}

errors:
  unfit: {status: 422, doc: The letter cannot be written., fields: {faults: list<Fault>, remarks: list<Remark>}}

capabilities:
  options.list:
    summary: List the options that apply.
    access: authenticated
    http: GET /options
    input: {workspace: optional string, level: optional Level}
    output: list<Option>
  options.get:
    summary: Show an option.
    access: authenticated
    http: GET /options/{name}
    input: {name: string, workspace: optional string}
    output: Option
  options.set:
    summary: Set an option.
    access: authenticated
    http: POST /options
    input: {name: string, value: string, level: {type: Level, default: site}, workspace: optional string}
  options.remove:
    summary: Remove an option.
    access: authenticated
    http: DELETE /options/{name}
    input: {name: string, level: {type: Level, default: site}, workspace: optional string}

  notes.list:
    summary: List notes.
    access: authenticated
    http: GET /notes
    input: {workspace: optional string, status: optional Status, search: optional string}
    output: page<NoteSummary>
  notes.get: {summary: Show a note., access: authenticated, http: 'GET /notes/{id}', input: {id: integer}, output: Note}
  notes.add:
    summary: Add a note.
    access: authenticated
    http: POST /notes
    input:
      workspace: string
      title: string
      code: optional Code
      count: optional integer
      key: {type: optional string, secret: true}
  notes.update:
    summary: Change a note.
    access: authenticated
    http: PATCH /notes/{id}
    input:
      id: integer
      title: optional string
      status: optional Status
      text: optional string | null
      revision: optional integer
    output: Note
  notes.remove: {summary: Remove a note., access: authenticated, http: 'DELETE /notes/{id}', input: {id: integer}}
  notes.purge:
    summary: Remove many notes.
    access: authenticated
    http: DELETE /notes
    input: {workspace: optional string}

  cards.list: {summary: List cards., access: authenticated, http: GET /cards, output: list<Card>}
  cards.replace:
    summary: Replace a card.
    access: authenticated
    http: PUT /cards/{id}
    input: {id: integer, front: string, back: optional string, starred: boolean}

  letters.schema:
    summary: Describe a form letter's gaps.
    access: authenticated
    http: GET /letters/{name}/schema
    input: {name: string}
    output: json
  letters.write:
    summary: Fill in a form letter.
    access: authenticated
    http: POST /letters/{name}
    effect: read
    input:
      name: string
      version: optional integer
      gaps: {type: map<json>, default: {}, schema_from: {call: letters.schema}}
    output: json
    errors: [unfit]

  state.dump: {summary: Show all that is stored., access: public, http: GET /state, output: json}
  state.reset: {summary: Start afresh., access: public, http: POST /state}
  state.revoke: {summary: Refuse a token., access: public, http: POST /revoked, input: {token: string}}
