key: example.answer_from_documents
name: Answer from documents
description: A chat prompt for retrieval, with a list, a partial and an input schema.
model_policy_key: general
input_schema:
  type: object
  required: [question, documents]
  properties:
    question: {type: string, minLength: 1, description: What the user asked.}
    documents:
      type: array
      description: What your search found, each with a title and a text.
      items:
        type: object
        required: [title, text]
        properties:
          title: {type: string}
          text: {type: string}
messages:
  - role: system
    template: |
      Answer from the documents alone, and name the title of each one that you use.
      {{> example.house_style}}
  - role: user
    template: |
      {{#documents}}
      <document title="{{title}}">
      {{text}}
      </document>
      {{/documents}}
      {{^documents}}
      No document was found.
      {{/documents}}

      Question: {{question}}
