capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Format: {enum: [paper, ebook], default: vinyl}
  Title: {type: string, default: Untitled}
  Book:
    fields:
      format: {type: Format, default: papr}
      isbn: {type: string, default: 9780000000002}
      note: {type: optional string, default: null}
      tags: {type: list<integer>, default: [1, two]}
      added: {type: datetime, default: 2027-01-31T09:30:00}
      short: {type: Title, maxLength: 3}
      extra: {type: json, default: {ratio: .nan}}
capabilities: {}
