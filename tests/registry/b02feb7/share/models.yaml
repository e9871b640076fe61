source: {reference: https://acme.example/models, checked: 2026-12-01}
vendors:
  - {id: basement, inference: local}
models:
  - {id: small, vendor: basement, capabilities: [text, structured_output], context_window: 32000}
