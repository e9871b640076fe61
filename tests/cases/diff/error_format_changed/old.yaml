capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
capabilities:
  books.get: {summary: Get a book., access: public}
  books.list:
    summary: List books.
    access: public
    error_format: {body: {error: $code}, codes: {not_found: MISSING}, other_code: FAILED}
