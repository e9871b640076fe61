errors:
  bad_signature: {status: 400, doc: The bank did not sign this body.}

capabilities:
  payments.receive:
    summary: Record a payment that the bank reports.
    access: public   # the signature stands in for a token
    surfaces: [http]
    http: POST /hooks/bank
    receiver: true
    open: true       # the bank may add fields
    input:
      signature: {type: string, in: header, wire: X-Signature}
      reference: string
      invoice: InvoiceNumber
      amount: Money
    errors: [bad_signature, invoice_not_found]
