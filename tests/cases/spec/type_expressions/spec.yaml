capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  Book:
    fields:
      title: str
      author: Auther
      tags: list<string
      pages: integer[]
      note: string?
      items: list
      each: list<optional string>
      feed: stream<string>
      kind: [paper, ebook]
      nothing:
      shelf: {room: string}
      state: {type: string, enum: [new, worn]}
      count: {type: integer, required: false}
  Author: {properties: {name: string}}
  Maybe: optional string
  list: string
  2nd: string
capabilities: {}
