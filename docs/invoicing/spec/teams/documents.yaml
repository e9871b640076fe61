errors:
  attachment_not_found: {status: 404, doc: This invoice has no attachment.}

capabilities:
  attachments.put:
    summary: Attach a file to an invoice.
    access: invoices.write
    http: PUT /invoices/{number}/attachment
    max_body: 1 GiB
    input: {number: InvoiceNumber, content: {type: file, in: body}}
    output: {fields: {size: integer}}
    errors: [invoice_not_found]

  attachments.get:
    summary: Download an invoice's attachment.
    access: invoices.read
    http: GET /invoices/{number}/attachment
    input: {number: InvoiceNumber}
    output: file
    errors: [attachment_not_found]
    examples:
      - input: {number: A-1}
        error: attachment_not_found
