key: triage
execution_mode: pipeline
steps:
  - {key: ask, type: llm_call, template: Urgent?, model_policy_key: structured}
  - {type: postprocess, operations: [upper]}
