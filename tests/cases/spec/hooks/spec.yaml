capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  sign_in: session.open
  sign_out: session.clos
  mcp_prompts: {list: session.open, get: session.close}
capabilities:
  session.open:
    summary: Do it.
    access: public
    input: {password: string}
  session.close:
    summary: Do it.
    access: public
