key: kairo.pipeline.placeholder
name: Smallest pipeline
description: Renders a question, has your model answer it, and trims the answer.
execution_mode: pipeline
placeholders:
  topic: {type: string, default: prompt registries, description: What to ask about.}
steps:
  - key: question
    type: template
    template: Explain {{topic}} in one sentence.
  - key: answer
    type: llm_call
  - key: tidy
    type: postprocess
    operations: [trim]
