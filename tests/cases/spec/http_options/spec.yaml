capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
errors:
  same: {status: 304, fields: {tag: string}}
  alike: {status: 304}
  moved: {status: 302}
capabilities:
  a.huge: {summary: A., access: public, input: {a: string}, max_body: a lot}
  a.nothing: {summary: A., access: public, input: {a: string}, max_body: 0 MB}
  a.download: {summary: A., access: public, http: GET /a, output: file, max_body: 1 GiB}
  a.sized: {summary: A., access: public, output: string, page_size: {default: 5}}
  a.paged: {summary: A., access: public, output: page<string>, page_size: {default: 20, maximum: 10}}
  a.nowhere: {summary: A., access: public, status: 302}
  a.wordy: {summary: A., access: public, status: 303, output: {fields: {location: {type: string, in: header}, a: string}}}
  a.always: {summary: A., access: public, status: 304}
  a.twice: {summary: A., access: public, errors: [same, alike]}
  a.never: {summary: A., access: public, sunset: 2027-02-30}
  a.vague: {summary: A., access: public, sunset: 01/06/2027}
  a.early: {summary: A., access: public, deprecated_on: 2027-06-01, sunset: 2027-01-01}
