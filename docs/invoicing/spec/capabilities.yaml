capsmith: 1

service:
  name: invoicing
  version: 1.0.0
  summary: Bill customers, keep the paperwork, and record payments.
  handlers: invoicing.handlers
  errors: [already_exists]   # `around` raises it, so any call may

include: [teams/*.yaml]

roles:
  clerk: [invoices.read, invoices.write]
  auditor: [invoices.read]

types:
  Money: {type: decimal, scale: 2, minimum: 0, maximum: 999999999.99}

errors:
  already_exists: {status: 409, doc: A record with this number exists already.}
