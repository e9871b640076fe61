key: order
input_schema:
  properties:
    lines:
      type: array
      items: {properties: {title: {type: string}}, additionalProperties: false}
messages:
  - {role: system, template: Sum up.}
  - {role: user, template: "{{#lines}}{{title}}{{titel}};{{/lines}}"}
