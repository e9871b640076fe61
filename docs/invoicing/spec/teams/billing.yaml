permissions:
  invoices.read: See invoices and their attachments.
  invoices.write: Issue invoices, and attach files.

types:
  InvoiceNumber: {type: string, pattern: '^[A-Z0-9-]{1,20}$'}
  NewInvoice:
    fields:
      number: InvoiceNumber
      customer: {type: string, minLength: 1, maxLength: 200}
      net: Money
      tax_rate: {type: decimal, scale: 4, minimum: 0, maximum: 1, default: 0.19}
  Invoice:
    fields: {number: InvoiceNumber, customer: string, total: Money, paid: Money}

errors:
  invoice_not_found: {status: 404, doc: No invoice has this number.}
  unchanged: {status: 304, doc: The caller's copy is current.}

capabilities:
  invoices.create:
    summary: Issue an invoice.
    access: invoices.write
    http: POST /invoices
    status: 201
    input: NewInvoice
    output: Invoice
    examples:
      - input: {number: A-1, customer: Acme, net: 0.50}
        output: {total: 0.60, paid: 0.00}
      - name: a number that is taken
        input: {number: A-1, customer: Other, net: 1.00}
        error: already_exists

  invoices.load:
    summary: Issue many invoices, or none if one of them fails.
    access: invoices.write
    timeout: 2m
    input: {invoices: list<NewInvoice>}
    output: integer

  invoices.get:
    summary: Show an invoice.
    access: invoices.read
    http: GET /invoices/{number}
    input:
      number: InvoiceNumber
      held: {type: optional string, in: header, wire: If-None-Match}
    output:
      fields:
        invoice: Invoice
        etag: {type: string, in: header, wire: ETag}
    errors: [invoice_not_found, unchanged]
    examples:
      - input: {number: A-1}
        output: {invoice: {customer: Acme}}

  invoices.list:
    summary: List the invoices by number.
    access: invoices.read
    http: GET /invoices
    output: page<Invoice>
    page_size: {default: 20, maximum: 100}

  invoices.export:
    summary: Stream every invoice.
    access: invoices.read
    http: GET /export
    framing: ndjson
    output: stream<Invoice>

  invoices.find:
    summary: Go to an invoice from an old link.
    deprecated: Use invoices.get.
    deprecated_on: 2027-01-01
    sunset: 2028-01-01
    access: public
    surfaces: [http]
    http: GET /bill
    status: 301
    input: {number: InvoiceNumber}
    output: {fields: {location: {type: string, in: header}}}
