capsmith: 1

service:
  name: studio
  version: 2.1.0
  summary: Keep sketches.
  doc: Sketches belong to a board.
  handlers: studio.handlers
  errors: [directory_down]
  mcp_prompts: {list: briefs.list, get: briefs.get}

permissions:
  look: See sketches and briefs.
  draw: Change sketches.

roles:
  visitor: [look]
  artist: [look, draw]
  courier: []

types:
  Layer:
    fields:
      name: string
      z_index: {type: optional integer, wire: 'z index'}
      layers: {type: list<Layer>, default: []}
  Circle: {fields: {radius: number}}
  Square: {fields: {side: number}}
  Shape: {union: {circle: Circle, square: Square}, tag: kind}
  Brief:
    fields:
      name: string
      description: optional string
      arguments: list<Argument>
  Argument: {fields: {name: string, description: optional string, required: boolean}}
  Message: {fields: {role: {enum: [system, user, assistant]}, content: string}}

errors:
  no_such_brief: {status: 404, doc: No brief has this name.}
  out_of_ink: {status: 409, doc: The pen is empty., fields: {drawn: integer}}
  directory_down: {status: 503, doc: Tokens cannot be checked now.}

capabilities:
  about.hours:
    summary: Show the opening hours.
    access: public
    http: GET /hours
    output: list<integer>

  about.me:
    summary: Show the caller.
    access: authenticated
    http: GET /me
    output: {fields: {subject: string, tenant: string | null, surface: string}}

  about.local:
    summary: Answer without a route.
    access: public
    effect: read
    surfaces: [cli, mcp]
    output: boolean

  about.hidden:
    summary: Answer without a tool.
    access: public
    effect: read
    surfaces: [cli, http]

  sketches.echo:
    summary: Give the input back.
    access: look
    effect: read
    input:
      size: {type: integer, default: 1, wire: 'page[size]', in: query}
      note: optional string | null
      layer: optional Layer
      shape: optional Shape
      extra: optional json
      labels: optional map<string>
      revision: {type: optional string, in: header, wire: If-Match, pattern: '^(W/)?"[0-9]+"$|^\*$'}
      trace: {type: optional string, in: header, wire: X-Trace}
    output: json

  sketches.save:
    summary: Save a sketch, slowly and noisily.
    access: draw
    http: PUT /sketches/{name}
    input: {name: string, seconds: {type: number, default: 0}}
    output: {fields: {name: string}}

  sketches.burn:
    summary: Destroy all sketches.
    access: draw
    http: DELETE /sketches

  sketches.erase:
    summary: Erase a sketch.
    access: draw
    effect: destroy
    input: {name: string, password: {type: optional string, secret: true}}

  sketches.crash:
    summary: Fail.
    access: draw
    input: {key: {type: string, secret: true}}

  sketches.copy:
    summary: Give a file back.
    access: look
    effect: read
    encoding: multipart
    input: {file: file}
    output: file

  sketches.strokes:
    summary: Follow the pen.
    access: look
    http: GET /strokes
    input:
      count: {type: integer, minimum: 0}
      then: {enum: [end, fail, wait, dawdle], default: end}
    output: stream<integer>
    errors: [out_of_ink]

  briefs.list:
    summary: List briefs.
    access: look
    http: GET /briefs
    output: page<Brief>

  briefs.get:
    summary: Fill in a brief.
    access: look
    effect: read
    input: {name: string, arguments: {type: map<string>, default: {}}}
    output: {fields: {description: string, messages: list<Message>}}
    errors: [no_such_brief]
