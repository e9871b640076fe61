capsmith: 1
service: {name: diary, version: 1.0.0, summary: Keep a diary., handlers: diary.handlers}
permissions:
  notes.read: Read notes.
  notes.write: Write notes.
  notes.burn: Burn notes.
roles:
  reader: [notes.read]
  writer: [notes.read, notes.write]
types:
  Seen:
    fields: {subject: string, tenant: string | null, permissions: list<string>}
capabilities:
  notes.about: {summary: Say what this is., access: public, http: GET /about, output: Seen}
  notes.me: {summary: Say who calls., access: authenticated, http: GET /me, output: Seen}
  notes.read: {summary: Read., access: notes.read, http: GET /notes, output: Seen}
  notes.write: {summary: Write., access: notes.write, http: POST /notes, input: {text: optional string}, output: Seen}
  notes.burn: {summary: Burn., access: notes.burn, http: POST /fire, output: Seen}
  notes.shared: {summary: Read the tenant's., access: notes.read, tenant: required, http: GET /shared, output: Seen}
  notes.follow: {summary: Follow., access: notes.write, http: GET /feed, output: stream<Seen>}
  notes.tear: {summary: Tear out., access: notes.write, effect: destroy, http: DELETE /notes, output: Seen}
