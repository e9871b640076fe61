key: example.extract_contact
name: Extract a contact
description: Asks for JSON, which prompts.check_output then holds against the output schema.
model_policy_key: structured
placeholders:
  text: {type: string, required: true, description: An email or a signature.}
messages:
  - role: system
    template: |
      Find the sender's contact details. Use null for whatever the text does not state.
      Answer with JSON alone, shaped like {"name": "...", "email": null, "company": null}.
  - role: user
    template: "{{text}}"
output_schema:
  type: object
  required: [name, email, company]
  additionalProperties: false
  properties:
    name: {type: [string, "null"]}
    email: {type: [string, "null"], format: email}
    company: {type: [string, "null"]}
