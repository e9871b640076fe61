capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  PensGetInput: string
groups: {boks: Books.}
capabilities:
  ping:
    summary: Do it.
    access: public
  Books.GetOne:
    summary: Do it.
    access: public
  serve.start:
    summary: Do it.
    access: public
  a.b_c:
    summary: Do it.
    access: public
  a_b.c:
    summary: Do it.
    access: public
  shelves.rows:
    summary: Do it.
    access: public
  shelves.rows.list:
    summary: Do it.
    access: public
  pens.get:
    summary: Do it.
    access: public
  pens.show:
    summary: Do it.
    access: public
    cli: pens get
    mcp: pens_get
  pens.find:
    summary: Do it.
    access: public
    input: {cache: boolean, no_cache: boolean}
    mcp: pens.find
    cli: --find
  pens.long_long_long_long_long_long_long_long_long_long_long_long_long_name:
    summary: Do it.
    access: public
