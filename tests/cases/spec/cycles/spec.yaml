capsmith: 1
service: {name: shop, version: 1.0.0, summary: Sell books.}
types:
  One: Two | null
  Two: One
  Base: {extends: Derived}
  Derived: {extends: Base}
  Chain: {fields: {next: Chain}}
  Holder: {fields: {chain: Chain}}
  Tree: {fields: {children: list<Tree>, parent: optional Tree}}
capabilities: {}
