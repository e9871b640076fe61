key: example.ticket
name: Answer a support ticket
description: A workflow that classifies a ticket, branches on its class, drafts a reply and validates it.
execution_mode: workflow
model_policy_key: structured
placeholders:
  ticket: {type: string, required: true, description: What the customer wrote.}
steps:
  - key: classify
    type: llm_call
    messages:
      - role: system
        template: 'Classify the ticket as billing, bug or other. Answer like {"topic": "other"}.'
      - role: user
        template: "{{ticket}}"
    output_schema:
      type: object
      required: [topic]
      properties:
        topic: {enum: [billing, bug, other]}
    output_mapping: {topic: result.topic}
    next:
      - {when: {path: topic, equals: billing}, step: billing_guidance}
      - {step: general_guidance}

  - key: billing_guidance
    type: template
    template: Ask for the invoice number. Promise no refund, and set needs_human.
    output_mapping: {guidance: result}
    next: draft

  - key: general_guidance
    type: resolver
    input_mapping: {topic: topic}
    table:
      bug: Ask for the version, and for the steps that show the fault.
    default: Answer if you can, and set needs_human if you cannot.
    output_mapping: {guidance: result}

  - key: draft
    type: llm_call
    messages:
      - role: system
        template: |
          Draft a reply to this {{topic}} ticket. {{guidance}}
          {{> example.house_style}}
          Answer like {"reply": "...", "needs_human": false}.
      - role: user
        template: "{{ticket}}"

  - key: validate
    type: validation
output_schema:
  type: object
  required: [reply, needs_human]
  additionalProperties: false
  properties:
    reply: {type: string, minLength: 1}
    needs_human: {type: boolean}
