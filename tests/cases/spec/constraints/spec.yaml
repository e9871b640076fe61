capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Title: {type: string, maxLength: 200}
  Book:
    fields:
      year: {type: integer, minLength: 4}
      tags: {type: list<string>, maxLength: 20}
      copies: {type: integer, minimum: 5, maximum: 1}
      pages: {type: integer, minimum: 0.5}
      step: {type: number, multipleOf: 0}
      isbn: {type: string, pattern: '(?=9)[0-9]+'}
      code: {type: string, pattern: '[a-'}
      long: {type: Title, maxLength: 500}
      size: {type: string, maxLength: -1}
      price: {type: number, maximum: .inf}
capabilities: {}
