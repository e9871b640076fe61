key: example.summarize
name: Summarize a text
description: A plain prompt, with a default and an optional section.
placeholders:
  text: {type: string, required: true, description: The text to summarize.}
  sentences: {type: number, default: 3, description: The longest that the summary may be.}
  audience: {type: string, description: Who will read it.}
body: |
  Summarize the text below in at most {{sentences}} sentences. Keep its names and numbers exact.
  {{#audience}}
  Write for {{audience}}.
  {{/audience}}

  <text>
  {{text}}
  </text>
