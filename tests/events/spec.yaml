capsmith: 1
service: {name: herald, version: 1.0.0, summary: Sends events., handlers: herald.handlers}
types:
  Event: {fields: {name: string}}
  Webhooks: {fields: {count: integer}}
  Invoice:
    fields:
      id: {type: string, minLength: 1}
      total: decimal
      serial: {type: integer, format: int64}
      scan: optional bytes
      state: {enum: [open, paid], default: paid}
events:
  invoice.paid: {summary: 'An invoice is | """paid""" */.', payload: Invoice}
  unknown: {summary: Named as a class of the client is., payload: list<Event>, deprecated: Do without.}
  hook/Ping-2:
    summary: Has no envelope.
    envelope: false
    payload: {fields: {zen: string}}
  constructor: {summary: Carries nothing., payload: 'null'}
capabilities:
  events.list: {summary: List them., access: public, output: list<Event>}
  webhooks.count: {summary: Count them., access: public, output: Webhooks}
  books.audit: {summary: Not for customers., access: public, surfaces: [cli], output: Invoice}
