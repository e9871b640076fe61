capsmith: 1
service: {name: shop, version: 1.0.0, summary: A shop.}
capabilities: {}
types:
  Invoice: {fields: {id: string}}
events:
  invoice.paid: {summary: Paid., payload: Invoce}
  invoice_paid: {summary: Its class is taken., payload: Invoice}
  invoice paid late: {summary: A space., payload: Invoice}
  invoice.sent: {summary: No payload.}
  invoice.lost: {summary: A typo., paylod: Invoice}
  invoice.listed: {summary: A page., payload: page<Invoice>}
  invoice.maybe: {summary: Optional., payload: optional Invoice}
  invoice.bare: {summary: No fields key., payload: {id: string}}
  invoice.short: Invoice
