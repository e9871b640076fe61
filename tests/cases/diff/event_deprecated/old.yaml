capsmith: 1
service: {name: shop, version: 1.0.0, summary: A shop.}
capabilities: {}
events:
  invoice.paid: {summary: An invoice is paid., payload: string}
